// expect: parallel
// Each running value of the C is in range, and the sum or product of a run of terms is not.
#include <math.h>

#include "check.h"

#pragma heddle
void running_sums(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    float sum = -3e38f;
    for (int c = 0; c < cols; c++) y[r * cols + c] = sum += x[r * cols + c];
  }
}

#pragma heddle
void sums_in_place(int n, double* x) {
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
}

#pragma heddle
void running_products(int n, float first, const float* x, float* y) {
  float p = first;
  for (int i = 0; i < n; i++) {
    y[i] = p;
    p *= x[i];
  }
}

enum { most = 20002 };
static float x[most], y[most];

int main(void) {
  for (int i = 0; i < most; i++) x[i] = i % 4 < 2 ? 3e38f : -3e38f;
  running_sums(3, 1000, x, y);
  SHOW_BITS(float, "rows", y, 3000);

  // One part's terms add up to twice the range. A NaN comes later.
  static double u[most];
  u[0] = -1.5e308, u[9000] = u[9700] = 1.5e308, u[15000] = -1e308, u[19000] = NAN;
  sums_in_place(most, u);
  SHOW_BITS(double, "in place", u, most);

  for (int i = 0; i < most; i++) x[i] = i % 4 < 2 ? 0x1p100f : 0x1p-100f;
  running_products(700, 0x1p-100f, x, y + 1);
  SHOW_BITS(float, "products", y + 1, 700);
  for (int i = 0; i < most; i++) x[i] = 1;
  x[5000] = x[6000] = 0x1p-100f, x[9000] = x[9001] = 0x1p100f, x[13000] = 0, x[19000] = x[19001] = 1e30f;
  running_products(most, 0x1p100f, x, y);
  SHOW_BITS(float, "products in parts", y, most);
}
