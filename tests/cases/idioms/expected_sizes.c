// expect: parallel
// Each function is called with the sizes that it expects, and with others on both sides of them.
#include <math.h>

#include "check.h"

#pragma heddle expect(cols <= 64)
void softmax(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    float peak = -INFINITY, total = 0;
    for (int c = 0; c < cols; c++)
      if (x[r * cols + c] > peak) peak = x[r * cols + c];
    for (int c = 0; c < cols; c++) total += exp2f(x[r * cols + c] - peak);
    for (int c = 0; c < cols; c++) y[r * cols + c] = exp2f(x[r * cols + c] - peak) / total;
  }
}

// The radius reaches the kernel through a variable, and the second nest does not use it.
#pragma heddle expect(radius == 1, n > 40)
void smooth(size_t n, unsigned char radius, const int* x, int* y, int* z) {
  const int taps = 2 * radius + 1;
  for (size_t i = 0; i < n; i++) {
    int sum = 0;
    for (int t = 0; t < taps; t++) sum += x[i + t] * (t + 1);
    y[i] = sum;
  }
  for (int i = 0; i < 9; i++) z[i] = x[2 * i];
}

// The size changes on the way, so the test at the launch would not be about the argument.
#pragma heddle expect(n == 65)
void halves(int n, int* y) {
  for (; n > 1; n /= 2)
    for (int i = 0; i < n / 2; i++) y[i] += y[n - 1 - i];
}

void weigh(int n, int width, const int* x, long* total) {
#pragma heddle expect(width == 3)
  for (int i = 0; i < n; i++)
    for (int c = 0; c < width; c++) *total += x[i * width + c] * (c + 1);
}

int main(void) {
  const int lengths[] = {3, 40, 64, 65, 300};
  for (int at = 0; at < 5; at++) {
    const int n = lengths[at], cells = 7 * n + 20;
    float *x = NEW(float, cells), *y = NEW(float, cells);
    FILL(float, x, cells, -4, 4, 1);
    softmax(7, n, x, y);
    SHOW_F32("softmax", y, 7 * n);

    int *a = NEW(int, cells), *b = NEW(int, n), z[9];
    FILL(int, a, cells, -50, 50, 2);
    for (int radius = 0; radius < 3; radius++) {
      smooth(n, radius, a, b, z);
      SHOW_INT(int, "smooth", b, n);
      SHOW_INT(int, "beside", z, 9);
      long total = 5;
      weigh(n, radius + 2, a, &total);
      SHOW_INT(long, "total", &total, 1);
    }
    halves(n, b);
    SHOW_INT(int, "halves", b, n);
    free(x), free(y), free(a), free(b);
  }
  return 0;
}
