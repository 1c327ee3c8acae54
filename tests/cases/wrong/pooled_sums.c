// expect: parallel
// The C keeps several sums apart, and each is finite. One sum of all the terms in order is not.
#include "check.h"

#pragma heddle
void two_accumulators(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    float even = 0, odd = 0;
    for (int c = 0; c < cols; c += 2) {
      even += x[r * cols + c];
      odd += x[r * cols + c + 1];
    }
    y[r] = even + odd;
  }
}

#pragma heddle
void in_pairs(int rows, int cols, const float* x, float* y) {
  for (int c = 0; c < cols; c++) {
    float sum = y[c];
    for (int r = 0; r < rows; r += 2) sum += x[r * cols + c] + x[(r + 1) * cols + c];
    y[c] = sum;
  }
}

#pragma heddle
void tile_by_tile(int n, const float* a, const float* b, float* c) {
  for (int kk = 0; kk < n; kk += 8)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = kk; k < (kk + 8 < n ? kk + 8 : n); k++) sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] += sum;
      }
}

enum { n = 16, most = 4000 };
static const float big = 0x1p127f;
static float x[most], ones[n * n], y[n * n];

int main(void) {
  for (int i = 0; i < most; i++) x[i] = i % 4 < 2 ? big : -big;
  for (int cols = 8; cols < most; cols *= 15) {
    two_accumulators(2, cols, x, y);
    SHOW_BITS(float, "two accumulators", y, 2);
  }

  for (int i = 0; i < n * n; i++) x[i] = i / n % 2 ? -big : big, y[i] = big, ones[i] = 1;
  in_pairs(n, n, x, y);
  SHOW_BITS(float, "pairs", y, n);

  for (int i = 0; i < n * n; i++) x[i] = i % 2 ? -big : big, y[i] = big;
  tile_by_tile(n, x, ones, y);
  SHOW_BITS(float, "tiles", y, n * n);
}
