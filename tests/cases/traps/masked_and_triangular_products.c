// expect: parallel
// A skipped term is skipped, not multiplied by zero, and cells that the C leaves alone may not exist.
#include <math.h>

#include "check.h"

#pragma heddle
void lower_times(int m, int n, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int p = 0; p < i; p++)
        sum += a[i * m + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
}

#pragma heddle
void times_upper(int m, int n, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = j + 1; p < m; p++)
        c[i * n + j] += b[j * m + p] * a[i * m + p];
}

#pragma heddle
void strict_lower_gram(int n, int k, const float* a, float* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      c[i * n + j] *= 2;
      for (int p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * a[j * k + p];
    }
}

#pragma heddle
void padded(int inputs, int outputs, int size, const float* x, const float* w, float* y) {
  for (int o = 0; o < outputs; o++)
    for (int r = 0; r < size; r++)
      for (int c = 0; c < size; c++) {
        float sum = 0;
        for (int i = 0; i < inputs; i++)
          for (int dr = -1; dr <= 1; dr++)
            for (int dc = -1; dc <= 1; dc++)
              if (r + dr >= 0 && r + dr < size && c + dc >= 0 && c + dc < size)
                sum += x[(i * size + r + dr) * size + c + dc] * w[(o * inputs + i) * 9 + dr * 3 + dc + 4];
        y[(o * size + r) * size + c] = sum;
      }
}

#pragma heddle
void gated(int m, int n, const int* ids, const float* restrict a, const float* restrict b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float gate = 1, least = 50;
      for (int p = 0; p < m; p++) {
        gate += a[ids[i] * m + p] * (p + j < n ? b[p + j] : 0);
        if (a[i * m + p] + b[p * n + j] < least) least = a[i * m + p] + b[p * n + j];
      }
      c[i * n + j] = gate * least;
    }
}

static float* whole_numbers(int n, int seed) {
  float* p = NEW(float, n);
  for (int i = 0; i < n; i++)
    p[i] = (float)(int)(7 * check_random(seed, i)) - 3;
  return p;
}

static void show(const char* name, const float* p, int n) {
  uint32_t digest = 0;
  for (int i = 0; i < n; i++)
    digest = digest * 31 + (isfinite(p[i]) ? (uint32_t)(int)p[i] : 77);
  SHOW_INT(uint32_t, name, &digest, 1);
}

int main(void) {
  const int shapes[][2] = {{1, 1}, {2, 3}, {70, 37}, {35, 90}, {66, 5001}};
  for (int s = 0; s < 5; s++) {
    const int m = shapes[s][0], n = shapes[s][1];
    float *a = whole_numbers(m * m, 1), *b = whole_numbers(m * n, 2), *c = whole_numbers(m * n, 3);
    int* ids = NEW(int, m);
    FILL(int, ids, m, 0, m, 4);
    gated(m, n, ids, a, b, c);
    show("gated", c, m * n);
    b[m * n / 2] = INFINITY;
    lower_times(m, n, a, b, c);
    show("lower", c, m * n);
    a[m * m / 2] = INFINITY;
    FILL(float, c, m * n, 0, 0, 5);
    times_upper(m, n, a, b, c);
    show("upper", c, m * n);
    free(a), free(b), free(c), free(ids);
  }
  for (int n = 1; n < 900; n = n * 29) {
    float *a = whole_numbers(n * 19, 6), *c = whole_numbers(n * n, 7);
    strict_lower_gram(n, 19, a, c);
    show("gram", c, n * n);
    free(a), free(c);
  }
  for (int size = 1; size < 20; size *= 3) {
    float *x = whole_numbers(3 * size * size, 8), *w = whole_numbers(5 * 27, 9), *y = NEW(float, 5 * size * size);
    w[27] = INFINITY;
    padded(3, 5, size, x, w, y);
    show("padded", y, 5 * size * size);
    free(x), free(w), free(y);
  }
  return 0;
}
