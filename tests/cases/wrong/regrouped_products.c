// expect: parallel
// The C's running product stays in range, and a product of some of the factors does not.
#include <math.h>

#include "check.h"

#pragma heddle
double product(int n, const double* x) {
  double p = 1;
  for (int i = 0; i < n; i++) p = x[i] * p;
  return p;
}

#pragma heddle
void row_products(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) y[r] *= x[r * cols + c];
}

#pragma heddle
void column_products(int rows, int cols, const float* x, float* y) {
  for (int c = 0; c < cols; c++) {
    float p = 1;
    for (int r = 0; r < rows; r++) p *= x[r * cols + c];
    y[c] = p;
  }
}

#pragma heddle
void use_up(int n, float* x, float* p) {
  for (int i = 0; i < n; i++) {
    *p *= x[i];
    x[i] = 1;
  }
}

enum { most = 12000 };
static float x[most];

static float* alternating(float even, float odd) {
  for (int i = 0; i < most; i++) x[i] = i % 2 ? odd : even;
  return x;
}

int main(void) {
  static double u[most];
  for (int i = 0; i < most; i++) u[i] = i % 2 ? -0x1p-600 : 0x1p600;
  double products[] = {product(1002, u), product(most - 1, u)};
  SHOW_BITS(double, "whole", products, 2);

  float y[3] = {1, -2, 0};
  row_products(3, 1000, alternating(16, 0.0625f), y);
  SHOW_BITS(float, "rows", y, 3);

  // Two factors make a subnormal of a few digits, and all is finite.
  for (int gap = 1; gap <= 64; gap *= 2) {
    alternating(1, 1)[0] = 1e22f, x[128] = x[128 + gap] = 1.7e-22f, x[300] = 1e22f;
    y[0] = 1;
    row_products(1, 1000, x, y);
    SHOW_F32("digits", y, 1);
  }

  column_products(most / 3, 3, alternating(0x1p40f, 0x1p-40f), y);
  SHOW_BITS(float, "columns", y, 3);

  const float odd[][2] = {{1, 1}, {-0.0f, 1}, {INFINITY, -1}, {0, INFINITY}, {NAN, 1}};
  for (int at = 0; at < 5; at++) {
    alternating(4, 0.25f)[7] *= odd[at][0], x[7000] *= odd[at][1];
    y[0] = y[1] = 3;
    row_products(1, most, x, y);
    use_up(most, x, y + 1);
    SHOW_BITS(float, "odd factors", y, 2);
  }
}
