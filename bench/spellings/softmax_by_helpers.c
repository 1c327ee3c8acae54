#include <math.h>

static float largest(int n, const float* x) {
  float m = -INFINITY;
  for (int i = 0; i < n; i++)
    m = m > x[i] ? m : x[i];
  return m;
}

static float exponentiate(int n, const float* x, float shift, float* y) {
  float total = 0.0f;
  for (int i = 0; i < n; i++) {
    y[i] = expf(x[i] - shift);
    total += y[i];
  }
  return total;
}

static void divide(int n, float* y, float divisor) {
  for (int i = 0; i < n; i++)
    y[i] /= divisor;
}

#pragma heddle
void softmax_by_helpers(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    float peak = largest(cols, x + r * cols);
    float total = exponentiate(cols, x + r * cols, peak, y + r * cols);
    divide(cols, y + r * cols, total);
  }
}
