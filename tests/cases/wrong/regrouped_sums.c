// expect: parallel
// Every step of the C is finite, but a sum of every other term is not. Or a term is not finite.
#include <math.h>

#include "check.h"

#pragma heddle
double dot(int n, const double* x, const double* y) {
  double sum = -1e308;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

#pragma heddle
void add_chosen(int rows, int cols, const float* x, float* total) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      if (x[r * (cols + 2) + c] != 0) *total += x[r * (cols + 2) + c];
}

#pragma heddle
void centre_rows(int rows, int cols, float* x) {
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    for (int c = 0; c < cols; c++) sum += x[r * cols + c];
    for (int c = 0; c < cols; c++) x[r * cols + c] = x[r * cols + c] / 2 - sum / 4;
  }
}

#pragma heddle
void column_sums(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) y[c] += x[r * cols + c];
}

#pragma heddle
float drain(int n, float* x) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    sum += x[i];
    x[i] = 0;
  }
  return sum;
}

// The first step of each iteration makes room for the second.
#pragma heddle
float in_two_steps(int n, const float* a, const float* b) {
  float sum = -3e38f;
  for (int i = 0; i < n; i++) sum = sum + a[i] + b[i];
  return sum;
}

#pragma heddle
void long_products(int n, int k, const float* a, const float* b, float* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = -0x1p127f;
      for (int p = 0; p < k; p++) sum += a[i * k + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
}

#pragma heddle
void small_steps(int steps, int n, float* x, float* sums, float* each) {
  for (int t = 0; t < steps; t++) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    sums[t] = sum;
    for (int j = 0; j < 8; j++) {
      float own = 0;
      for (int i = j; i < n; i++) own += x[i];
      each[t * 8 + j] = own;
    }
    for (int i = 0; i < n; i++) x[i] = -x[i];
  }
}

// A maximum that a NaN may restart, in place, has a lowering of its own.
#pragma heddle
void beside_a_maximum(int n, float* x, float* top, float* sum) {
  for (int i = 0; i < n; i++) {
    *top = *top > x[i] ? *top : x[i];
    *sum += x[i];
    x[i] = 0;
  }
}

enum { most = 20001 };
static float x[most], y[most];

static float* alternating(float size) {
  for (int i = 0; i < most; i++) x[i] = i % 2 ? -size : size;
  return x;
}

int main(void) {
  static double u[most], v[most];
  for (int i = 0; i < most; i++) u[i] = i % 2 ? -1.5e308 : 1.5e308, v[i] = 1;
  double dots[] = {dot(100, u, v), dot(most, u, v)};
  SHOW_F64("dots", dots, 2);

  float total = 0;
  add_chosen(50, 300, alternating(3e38f), &total);
  SHOW_BITS(float, "chosen", &total, 1);

  centre_rows(3, 1001, alternating(3e38f));
  SHOW_F32("centred rows", x, 3003);
  centre_rows(2, 9000, alternating(3e38f));
  SHOW_F32("centred long rows", x + 8990, 20);

  float columns[3] = {0};
  column_sums(most / 3, 3, alternating(3e38f), columns);
  SHOW_BITS(float, "columns", columns, 3);

  float drained[] = {drain(999, alternating(0x1p127f)), drain(most, alternating(0x1p127f))};
  SHOW_BITS(float, "drained", drained, 2);

  total = in_two_steps(5001, alternating(3e38f), x);
  SHOW_F32("two steps", &total, 1);

  enum { n = 4, k = 2048 };
  float c[n * n];
  for (int i = 0; i < n * k; i++) x[i] = i % k < 2 ? 0x1p127f : 0, y[i] = 1;
  long_products(n, k, x, y, c);
  SHOW_BITS(float, "products", c, n * n);

  float sums[6], each[6 * 8];
  small_steps(6, 301, alternating(3e38f), sums, each);
  SHOW_BITS(float, "steps", sums, 6);
  SHOW_BITS(float, "strips", each, 6 * 8);

  float both[2] = {0};
  beside_a_maximum(4097, alternating(0x1p127f), both, both + 1);
  SHOW_BITS(float, "beside", both, 2);

  const float odd[][2] = {{NAN, 1}, {INFINITY, 1}, {-INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {3e38f, 3e38f}};
  for (int at = 0; at < 5; at++) {
    float found[2] = {0};
    alternating(1)[77] = odd[at][0], x[7700] = odd[at][1];
    add_chosen(50, 300, x, found);
    found[1] = drain(most, x);
    SHOW_BITS(float, "not finite", found, 2);
  }
}
