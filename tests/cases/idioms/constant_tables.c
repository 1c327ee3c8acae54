// expect: parallel
// Constant tables of every kind are the generated file's own data.
#include <math.h>
#include <string.h>

#include "check.h"

static const int step_x[5] = {0, 1, 0, -1}, step_y[5] = {[2] = 1, [4] = -1};
const unsigned char square_roots[16] = {0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3};
static const short mixing[2][3] = {{1, -2, 3}, {-32768, 5}};
static const struct Tap {
  const char* label;
  signed char offset;
  double weight;
} taps[] = {{"left", -1, 0.25}, {"middle", 0, -0.0}, {"right", 1, 0.75}};
static const struct {
  int gain;
  long long limits[2];
} settings = {3, {-9223372036854775807LL - 1, 1LL << 40}};
static const int coarse[64] = {9, 8, 7, [63] = 6}, fine[64] = {1, 2, 3, 4, [40] = 5};
static const int lengths[3] = {50, 7, 20};

static int hex_digit(int value) {
  static const char digits[] = "0123456789abcdef";
  return digits[value & 15];
}

static int weighted(const short* row, const int* x) { return row[0] * x[0] + row[2] * x[1]; }

#pragma heddle
void neighbours(int rows, int cols, const int* in, int* out) {
  for (int y = 1; y < rows - 1; y++)
    for (int x = 1; x < cols - 1; x++) {
      int sum = 0;
      for (int q = 0; q < 5; q++) sum += (q + 1) * in[(y + step_y[q]) * cols + x + step_x[q]];
      out[y * cols + x] = sum;
    }
}

#pragma heddle
void look_up(int n, const int* x, int* y) {
  const float bounds[3] = {-INFINITY, 40.5f, INFINITY};
  for (int i = 0; i < n; i++) {
    int own[5];
    memmove(own, step_x, sizeof own);
    y[i] = square_roots[x[i] & 15] + hex_digit(x[i]) + weighted(mixing[i & 1], x + i) +
           (x[i] > bounds[i % 3]) + settings.gain * (x[i] < settings.limits[i & 1]) + own[i % 5];
  }
}

#pragma heddle
void filter(int n, const double* x, double* y) {
  for (int i = 1; i < n - 1; i++) {
    double sum = 0;
    for (const struct Tap* it = taps; it != taps + 3; it++) sum += it->weight * x[i + it->offset];
    y[i] = sum;
  }
}

#pragma heddle
void every_third(int n, int* x) {
  for (int i = 0; i < n; i += settings.gain) x[i] -= i;
}

// The launcher chooses among two tables and an argument.
#pragma heddle
void quantize(int blocks, int kind, const int* own, int* x) {
  const int* steps = kind == 0 ? coarse : kind == 1 ? fine : own;
  for (int b = 0; b < blocks; b++)
    for (int i = 0; i < 64; i++) x[b * 64 + i] += steps[i];
}

// The launcher reads one, and vectors another.
#pragma heddle
void by_levels(int levels, int* x) {
  for (int level = 0; level < levels; level++)
    for (int i = 0; i < lengths[level]; i++) x[i] = 3 * x[i] + fine[i];
}

int main(void) {
  const int n = 640;
  int *x = NEW(int, n + 1), *y = NEW(int, n);
  double *u = NEW(double, n), *v = NEW(double, n);
  FILL(int, x, n + 1, 0, 100, 1);
  FILL(int, y, n, 0, 100, 2);
  FILL(double, u, n, -1, 1, 3);
  FILL(double, v, n, -1, 1, 4);
  neighbours(20, 32, x, y);
  SHOW_INT(int, "neighbours", y, n);
  look_up(n, x, y);
  for (int kind = 0; kind < 3; kind++) quantize(10 - kind, kind, x, y);
  quantize(2, 2, coarse, y);
  by_levels(3, y);
  every_third(n, y);
  SHOW_INT(int, "y", y, n);
  filter(n, u, v);
  SHOW_F64("filter", v, n);
  free(x);
  free(y);
  free(u);
  free(v);
  return 0;
}
