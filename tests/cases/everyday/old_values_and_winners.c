// expect: throughout
// Values from before the loop or from its last iteration, scatters with one winner, and running offsets.
#include <math.h>
#include "check.h"

#pragma heddle
void difference_in_place(int n, float* x) {
  float before = 0;
  for (int i = 0; i < n; i++) {
    const float own = x[i];
    x[i] = own - before;
    before = own;
  }
}

#pragma heddle
float three_taps(int n, const float* x, float* y) {
  float one_back = 1, two_back = 2;
  for (int i = 0; i < n; i++) {
    y[i] = x[i] + 2 * one_back + 3 * two_back;
    two_back = one_back;
    one_back = x[i];
  }
  return two_back;
}

#pragma heddle
void make_room(int n, int gap, int* x) {
  for (int i = n - 1; i >= gap; i--)
    if (x[i - gap] % 3) x[i] = x[i - gap];
}

#pragma heddle
void erode_forward(int rows, int cols, int* x) {
  for (int r = 0; r + 1 < rows; r++)
    for (int c = 0; c + 1 < cols; c++) x[r * cols + c] += x[r * cols + c + 1] - x[(r + 1) * cols + c];
}

#pragma heddle
void pack(int items, int room, const int* weight, const int* worth, int* best) {
  for (int i = 0; i < items; i++)
    for (int w = room; w >= weight[i]; w--)
      if (best[w - weight[i]] + worth[i] > best[w]) best[w] = best[w - weight[i]] + worth[i];
}

#pragma heddle
void splat(int n, const int* pixel, const float* z, const uint8_t* tint, float* depth, uint8_t* colour) {
  for (int i = 0; i < n; i++) {
    const int p = pixel[i];
    if (p % 7 != 0 && z[i] <= depth[p]) {
      depth[p] = z[i];
      colour[2 * p] = tint[i];
      colour[2 * p + 1] = i;
    }
  }
}

#pragma heddle
void put_rows(int n, int width, const int* row, const uint8_t* from, uint8_t* to) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < width; c++) to[row[i] * width + c] = from[i] + c;
}

#pragma heddle
void note_ends(int edges, const int* ends, int* least, int* seen, unsigned* mask, float* top) {
  for (int e = 0; e < edges; e++) {
    const int a = ends[2 * e], b = ends[2 * e + 1];
    if (b < least[a]) least[a] = b;
    seen[a] = e;
    seen[b] = -e;
    mask[a] |= 1u << b % 32;
    top[b] = fmaxf(top[b], e % 19 + 0.5f);
  }
}

#pragma heddle
int sparsify(int rows, int cols, const float* dense, int* start, int* column, float* value) {
  int kept = 0;
  for (int r = 0; r < rows; r++) {
    start[r] = kept;
    for (int c = 0; c < cols; c++)
      if (dense[r * cols + c] > 0.5f) {
        column[kept] = c;
        value[kept++] = dense[r * cols + c];
      }
  }
  return kept;
}

#pragma heddle
void repeat_each(int n, const int* times, int* out) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < times[i] % 4; k++) *out++ = i + k;
}

#pragma heddle
void upper_triangle(int n, const float* x, float* packed) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) packed[i * n - i * (i - 1) / 2 + j - i] = x[i] - x[j];
}

static void trial(int side) {
  const int n = side * side, slots = 3 * side;
  float *x = NEW(float, n), *y = NEW(float, n), *z = NEW(float, n);
  int *a = NEW(int, n), *b = NEW(int, 3 * n), *c = NEW(int, n), *at = NEW(int, n);
  uint8_t *tint = NEW(uint8_t, n), *colour = calloc(slots, 5);
  unsigned* mask = calloc(slots, sizeof *mask);
  FILL(float, x, n, 0, 1, 1); FILL(int, a, n, 0, 999, 2); FILL(int, b, 3 * n, 0, 9, 3); FILL(int, c, n, 0, 99, 4);
  FILL(int, at, n, 0, slots, 5); FILL(uint8_t, tint, n, 0, 256, 6);
  const float last = three_taps(n, x, y);
  difference_in_place(n, y);
  SHOW_F32("taps", y, n); SHOW_F32("last", &last, 1);
  make_room(n, 3, a);
  erode_forward(side, side, a);
  pack(6, n - 1, at, c, a);
  SHOW_INT(int, "old values", a, n);
  for (int i = 0; i < n; i++) z[i] = i % 11 == 0 ? NAN : i % 3 == 0 ? (i % 2 ? 0.f : -0.f) : b[i], y[i] = 5;
  splat(n, at, z, tint, y, colour);
  SHOW_BITS(float, "depth", y, slots); SHOW_INT(uint8_t, "colour", colour, 2 * slots);
  put_rows(n, 5, at, tint, colour);
  note_ends(n / 2, at, a, c, mask, y);
  SHOW_INT(uint8_t, "rows", colour, 5 * slots); SHOW_INT(int, "least", a, slots); SHOW_INT(int, "seen", c, slots);
  SHOW_INT(unsigned, "mask", mask, slots); SHOW_F32("top", y, slots);
  const int kept = sparsify(side, side, x, a, c, y);
  repeat_each(n, at, b);
  upper_triangle(side, x, z);
  SHOW_INT(int, "start", a, side); SHOW_INT(int, "column", c, kept); SHOW_F32("value", y, kept);
  SHOW_INT(int, "repeated", b, 3 * n); SHOW_F32("upper", z, side * (side + 1) / 2);
  free(x), free(y), free(z), free(a), free(b), free(c), free(at), free(tint), free(colour), free(mask);
}

int main(void) {
  trial(5);
  trial(33);
  return 0;
}
