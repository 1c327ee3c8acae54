// expect: parallel
// Atomics add in any order, which can overflow, and flush subnormals.
#include "check.h"

#pragma heddle
void deposit(int n, int dim, const int* to, const float* x, float* y) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < dim; d++) y[to[i] * dim + d] += x[i * dim + d];
}

#pragma heddle
void into_bins(int n, const unsigned char* bin, double* x, double* y) {
  for (int i = 0; i < n; i++) {
    y[bin[i]] -= x[i];
    x[i] = 0;
  }
}

#pragma heddle
void boost_and_deposit(int n, const int* to, float* x, float* y) {
  for (int i = 0; i < n; i++) {
    if (x[i] > 0) x[i] *= 2;
    y[to[i]] += x[i];
  }
}

enum { n = 3001, far = 19000 };
static int to[n];
static float x[n], y[far + 2];

static void try_deposit(const char* name, float first, float even, float odd) {
  for (int cell = 0; cell <= far; cell += far) {
    for (int i = 0; i < n; i++) to[i] = cell, x[i] = i % 2 ? odd : even;
    y[cell] = first;
    deposit(n, 1, to, x, y);
    SHOW_BITS(float, name, y + cell, 1);
  }
}

int main(void) {
  try_deposit("huge", 0, 3e38f, -3e38f);
  try_deposit("subnormal terms", 0, 0x1p-140f, 0x1p-149f);
  try_deposit("subnormal cell", 0x1p-140f, 0, -0.0f);
  try_deposit("negative zero", -0.0f, 0, -0.0f);
  for (int i = 0; i < n; i++) to[i] = far, x[i] = 0;
  y[far] = 0x1.8p-126f, x[5] = -0x1p-126f;
  deposit(n, 1, to, x, y);
  SHOW_BITS(float, "subnormal sum", y + far, 1);

  for (int i = 0; i < n; i++) to[i] = 7, x[i] = i % 2 ? -3e38f : 1.5e38f;
  boost_and_deposit(n, to, x, y);
  SHOW_BITS(float, "boosted", y + 7, 1);

  static unsigned char bin[n];
  static double u[n], sums[3];
  for (int i = 0; i < n; i++) bin[i] = i % 3, u[i] = i % 3 == 2 ? i : i / 3 % 2 ? -1.5e308 : 1.5e308;
  into_bins(n, bin, u, sums);
  SHOW_BITS(double, "bins", sums, 3);
}
