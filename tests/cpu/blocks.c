/* Loops at sizes that end inside, at and past the CPU's tiles, strips, lanes and workgroups.
   Each result is printed as a hash of its bits. With no argument the data are small integers, whose
   sums are exact in any order. With one they round. Arrays end at their last cell. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FOR(i, begin, end) for (int i = begin; i < end; i++)

#pragma heddle
void product(int m, int n, int k, float scale, const float* a, const float* b, float* c) {
  FOR(i, 0, m) FOR(j, 0, n) {
    const float old = c[i * n + j];
    float sum = old * 2;
    FOR(p, 0, k) sum += scale * a[i * k + p] * b[p * n + j];
    c[i * n + j] = sum > 0 ? sum : old;
  }
}

#pragma heddle
void turned_product(int m, int n, int k, const float* a, const float* b, float* c) {
  FOR(i, 0, m) FOR(j, 0, n) {
    double sum = 0;
    FOR(p, 0, k) sum += (double)a[p * m + i] * b[j * k + p];
    c[i * n + j] = (float)sum;
  }
}

#pragma heddle
void triangles(int n, const float* a, const float* b, float* c) {
  FOR(i, 0, n) FOR(j, 0, n) FOR(p, i, n) c[i * n + j] += a[i * n + p] * b[p * n + j];
  FOR(i, 0, n) FOR(j, 0, i + 1) FOR(p, 0, n) c[i * n + j] -= a[i * n + p] * b[j * n + p];
}

#pragma heddle
void convolve(int in, int out, int size, const float* x, const float* w, float* y) {
  FOR(o, 0, out) FOR(r, 0, size) FOR(c, 0, size) {
    float sum = 0;
    FOR(i, 0, in) FOR(dr, 0, 3) FOR(dc, 0, 3) {
      const int row = r + dr - 1, column = c + dc - 1;
      const int is_inside = row >= 0 && row < size && column >= 0 && column < size;
      sum += (is_inside ? x[(i * size + row) * size + column] : 0) *
             w[((o * in + i) * 3 + dr) * 3 + dc];
    }
    y[(o * size + r) * size + c] = sum;
  }
}

#pragma heddle
void turn(int rows, int cols, const float* in, float* out) {
  FOR(r, 0, rows) FOR(c, 0, cols) out[c * rows + r] += in[r * cols + c] * 3;
}

#pragma heddle
void columns(int rows, int cols, const float* x, float* y) {
  FOR(c, 0, cols) {
    float sum = 0, top = -INFINITY;
    FOR(r, 0, rows) sum += x[r * cols + c], top = fmaxf(top, x[r * cols + c]);
    FOR(r, 0, rows) y[r * cols + c] = x[r * cols + c] * top - sum;
  }
}

#pragma heddle
void rows_of(int rows, int cols, const float* x, float* y) {
  FOR(r, 0, rows) {
    const float* row = x + r * cols;
    float sum = 0, first = -INFINITY, last = INFINITY, macro = row[0], at_top = -INFINITY;
    int at = -1;
    FOR(c, 0, cols) sum += row[c] * row[c];
    FOR(c, 0, cols) if (row[c] > first) first = row[c];
    FOR(c, 0, cols) if (row[c] <= last) last = row[c];
    FOR(c, 0, cols) macro = macro > row[c] ? macro : row[c];
    FOR(c, 0, cols) if (row[c] >= at_top) at_top = row[c], at = c;
    y[5 * r] = sum, y[5 * r + 1] = first, y[5 * r + 2] = last, y[5 * r + 3] = macro;
    y[5 * r + 4] = (float)at;
  }
}

#pragma heddle
void whole(int n, const float* x, float* y) {
  float sum = 0, low = INFINITY, macro = x[0];
  int at = -1;
  FOR(i, 0, n) sum += x[i] * x[i];
  FOR(i, 0, n) if (x[i] < low) low = x[i], at = i;
  FOR(i, 0, n) macro = macro > x[i] ? macro : x[i];
  y[0] = sum, y[1] = low, y[2] = (float)at, y[3] = macro;
}

#pragma heddle
void bin(int n, const int8_t* restrict ids, const float* restrict x, float* restrict middle) {
  FOR(i, 0, n) middle[ids[i]] += x[i];
}

/* In place, each cell reads what the one before it wrote. */
#pragma heddle
void chain(int n, const float* in, float* out) {
  FOR(i, 0, n) {
    float sum = 0;
    FOR(k, 0, 3) out[3 * i + k] = sum += in[3 * i + k] + in[3 * i];
  }
}

static int rounds;
static uint32_t state = 1;

static uint32_t next(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

static float* cells(int count) {
  float* made = malloc(count * sizeof(float));
  FOR(i, 0, count) made[i] = (float)((int)(next() % 7) - 3) + (rounds ? next() % 1000 / 997.0f : 0);
  return made;
}

static void show(const char* name, float* x, int count) {
  uint64_t hash = 0;
  FOR(i, 0, count) {
    const union { float value; uint32_t bits; } cell = {x[i] != x[i] ? NAN : x[i]};
    hash = hash * 1000003 + cell.bits;
  }
  printf("%s %d %llx\n", name, count, (unsigned long long)hash);
  free(x);
}

static void products(int m, int n, int k) {
  float *a = cells(m * k), *b = cells(k * n), *c = cells(m * n), *d = cells(m * n);
  product(m, n, k, 3, a, b, c);
  turned_product(m, n, k, a, b, d);
  show("product", c, m * n), show("turned", d, m * n);
  free(a), free(b);
}

static void matrices(int rows, int cols) {
  float *x = cells(rows * cols), *y = cells(rows * cols), *z = cells(rows * cols);
  turn(rows, cols, x, y);
  columns(rows, cols, x, z);
  columns(rows, cols, x, x);
  show("turn", y, rows * cols), show("columns", z, rows * cols), show("in place", x, rows * cols);
}

/* Rows of plain data, of zeros of both signs above or below the rest, of -inf, and with a NaN. */
static void selections(int cols) {
  float *x = cells(10 * cols), *y = cells(50);
  FOR(c, 0, 2 * cols) {
    const float zero = next() % 2 ? 0.0f : -0.0f;
    x[2 * cols + c] = next() % 9 ? -1 : zero;
    x[4 * cols + c] = next() % 9 ? 1 : zero;
  }
  FOR(c, 0, cols) x[6 * cols + c] = -INFINITY;
  x[7 * cols] = x[8 * cols + cols / 2] = x[10 * cols - 1] = NAN;
  rows_of(10, cols, x, y);
  show("rows", y, 50);
  FOR(r, 0, 10) {
    y = cells(4);
    whole(cols, x + r * cols, y);
    show("whole", y, 4);
  }
  free(x);
}

int main(int argc, char** argv) {
  rounds = argc > 1 && argv[1][0];
  products(247, 531, 17), products(13, 33, 517), products(240, 512, 8), products(3, 50, 40);
  products(40, 7, 70);
  matrices(263, 141), matrices(5, 4201), matrices(300, 3);
  selections(5), selections(32), selections(191), selections(20011);

  float *a = cells(263 * 263), *b = cells(263 * 263), *c = cells(263 * 263);
  triangles(263, a, b, c);
  show("triangles", c, 263 * 263);
  c = cells(7 * 23 * 23);
  convolve(30, 7, 23, a, b, c);
  show("convolve", c, 7 * 23 * 23);

  int8_t* ids = malloc(60000);
  FOR(i, 0, 60000) ids[i] = (int8_t)((int)(next() % 101) - 50);
  c = cells(101);
  bin(60000, ids, a, c + 50);
  show("bin", c, 101);
  chain(1000, a, a);
  show("chain", a, 3000);
  free(ids), free(b);
  return 0;
}
