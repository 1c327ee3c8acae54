// expect: parallel
// Contractions with min and plus, narrow and mixed operands, four operands, a batch between the loops, and bounds that start past zero.
#include <math.h>

#include "check.h"

#pragma heddle
void shortest(int m, int n, int k, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float best = INFINITY;
      for (int p = 0; p < k; p++)
        best = fminf(best, a[p * m + i] + b[j * k + p]);
      c[i * n + j] = best;
    }
}

#pragma heddle
void mixed(int m, int n, int k, const int8_t* a, const int* b, const int* scale, int* c) {
  for (int i = 1; i < m; i++)
    for (int j = 2; j < n; j++) {
      int gain = scale[j], sum = i - j;
      for (int p = k - 1; p > 0; p--)
        sum += a[i * k + p] * b[p * n + j];
      sum *= gain;
      c[i * n + j] = sum > 0 ? sum : gain;
    }
}

#pragma heddle
void paired(int m, int n, int k, const double* a, const double* b, double* c) {
  for (int i = 0; i < m; i++)
    for (int s = 0; s < 2; s++)
      for (int j = 0; j < n; j++)
        for (int p = 0; p < k; p++)
          c[(i * 2 + s) * n + j] += a[(s * m + i) * k + p] * b[(s * k + p) * n + j] -
                                    a[((1 - s) * m + i) * k + p] * b[((1 - s) * k + p) * n + j];
}

int main(void) {
  const int shapes[][3] = {{1, 1, 0}, {3, 5, 15}, {65, 129, 49}, {70, 9, 83}};
  for (int s = 0; s < 4; s++) {
    int m = shapes[s][0], n = shapes[s][1], k = shapes[s][2];
    float *a = NEW(float, m * k), *b = NEW(float, k * n), *c = NEW(float, m * n);
    FILL(float, a, m * k, 1, 9, 1);
    FILL(float, b, k * n, 1, 9, 2);
    shortest(m, n, k, a, b, c);
    SHOW_BITS(float, "shortest", c, m * n);

    int8_t* bytes = NEW(int8_t, m * k);
    int *words = NEW(int, k * n), *scale = NEW(int, n), *out = NEW(int, m * n);
    FILL(int8_t, bytes, m * k, -100, 100, 3);
    FILL(int, words, k * n, -99, 99, 4);
    FILL(int, scale, n, 1, 5, 5);
    FILL(int, out, m * n, -9, -1, 6);
    mixed(m, n, k, bytes, words, scale, out);
    SHOW_INT(int, "mixed", out, m * n);

    double *left = NEW(double, 2 * m * k), *right = NEW(double, 2 * k * n), *sums = NEW(double, 2 * m * n);
    FILL(double, left, 2 * m * k, -1, 1, 7);
    FILL(double, right, 2 * k * n, -1, 1, 8);
    FILL(double, sums, 2 * m * n, -1, 1, 9);
    paired(m, n, k, left, right, sums);
    SHOW_F64("paired", sums, 2 * m * n);
    free(a), free(b), free(c), free(bytes), free(words), free(scale), free(out);
    free(left), free(right), free(sums);
  }
  return 0;
}
