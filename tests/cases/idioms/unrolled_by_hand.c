// expect: parallel
// Bodies that were written out several times, with their remainder loops and partial sums.
#include "check.h"

#pragma heddle
void scale(int n, float a, const float* x, float* y) {
  int i = 0;
  for (; i + 2 < n; i += 3) {
    const float x0 = x[i], x1 = x[i + 1], x2 = x[i + 2];
    y[i] = a * x0 + i;
    y[i + 1] = a * x1 + (i + 1);
    y[i + 2] = a * x2 + (i + 2);
  }
  for (; i < n; i++) y[i] = a * x[i] + i;
}

#pragma heddle
float dot(size_t n, const float* x, const float* y) {
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  size_t i = 0;
  for (; i + 4 <= n; i += 4) {
    s0 += x[i] * y[i];
    s1 += x[i + 1] * y[i + 1];
    s2 += x[i + 2] * y[i + 2];
    s3 += x[i + 3] * y[i + 3];
  }
  float sum = (s0 + s1) + (s2 + s3);
  for (; i < n; i++) sum += x[i] * y[i];
  return sum;
}

#pragma heddle
int total(int n, const int* x) {
  int lanes[8] = {0};
  const int whole = n & ~7;
  for (int i = 0; i < whole; i += 8)
    for (int l = 0; l < 8; l++) lanes[l] += x[i + l];
  int sum = 0;
  for (int l = 0; l < 8; l++) sum += lanes[l];
  for (int i = whole; i < n; i++) sum += x[i];
  return sum;
}

#pragma heddle
void jammed(int m, int n, int depth, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++) {
    int j = 0;
    for (; j + 1 < n; j += 2) {
      float left = 0, right = 0;
      int k = 0;
      for (; k + 1 < depth; k += 2) {
        const float a0 = a[i * depth + k], a1 = a[i * depth + k + 1];
        left += a0 * b[k * n + j] + a1 * b[(k + 1) * n + j];
        right += a0 * b[k * n + j + 1] + a1 * b[(k + 1) * n + j + 1];
      }
      for (; k < depth; k++) {
        const float a0 = a[i * depth + k];
        left += a0 * b[k * n + j];
        right += a0 * b[k * n + j + 1];
      }
      c[i * n + j] = left;
      c[i * n + j + 1] = right;
    }
    for (; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

int main(void) {
  const int shapes[][3] = {{0, 3, 2}, {3, 2, 0}, {1, 1, 1}, {8, 12, 6}, {21, 35, 19}};
  for (int s = 0; s < 5; s++) {
    const int m = shapes[s][0], n = shapes[s][1], depth = shapes[s][2];
    float *a = NEW(float, m * depth), *b = NEW(float, depth * n), *c = NEW(float, m * n);
    int* whole = NEW(int, m * n);
    FILL(float, a, m * depth, 0, 1, 1);
    FILL(float, b, depth * n, 0, 1, 2);
    FILL(int, whole, m * n, -100, 100, 3);
    jammed(m, n, depth, a, b, c);
    SHOW_F32("jammed", c, m * n);
    scale(m * n, 0.5f, c, c);
    SHOW_F32("scale", c, m * n);
    const float square = dot(m * n, c, c);
    SHOW_F32("dot", &square, 1);
    const int sum = total(m * n, whole);
    SHOW_INT(int, "total", &sum, 1);
    free(a), free(b), free(c), free(whole);
  }
  return 0;
}
