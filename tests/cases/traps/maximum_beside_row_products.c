// expect: parallel
// A maximum that a NaN can win, in one loop with each row's sum and product.
#include <math.h>
#include "check.h"

#pragma heddle
void summarize(int n, int m, const float* a, const float* b, float* top, float* sum, float* sign) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      top[0] = top[0] > a[i * m + j] ? top[0] : a[i * m + j];
      sum[i] -= b[j];
      sign[i] *= a[i * m + j] > 0 ? 1 : -1;
    }
}

static void trial(int n, int m, int with_nan) {
  float *a = NEW(float, n * m), *b = NEW(float, m), *top = NEW(float, 1);
  float *sum = NEW(float, n), *sign = NEW(float, n);
  FILL(float, a, n * m, -9, 9, 1); FILL(float, b, m, 1, 2, 2);
  FILL(float, sum, n, 0, 1, 3); FILL(float, sign, n, 1, 2, 4);
  if (with_nan) a[n * m - 5] = NAN;
  top[0] = 0;
  summarize(n, m, a, b, top, sum, sign);
  SHOW_F32("top", top, 1); SHOW_F32("sum", sum, n); SHOW_F32("sign", sign, n);
  free(a), free(b), free(top), free(sum), free(sign);
}

int main(void) {
  trial(300, 70, 0);
  trial(3, 2000, 1);
  trial(300, 70, 1);
  return 0;
}
