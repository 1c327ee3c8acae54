// expect: correct
// Unrolled loops on values so large that only the C's own operations are exact, or stay in range.
#include <limits.h>

#include "check.h"

#pragma heddle
void differences(int n, const float* a, const float* b, float* out) {
  float tree = 0, taken = 0, nested = 0;
  for (int i = 0; i < n; i += 4)
    tree += ((a[i] - b[i]) + (a[i + 1] - b[i + 1])) + ((a[i + 2] - b[i + 2]) + (a[i + 3] - b[i + 3]));
  for (int i = 0; i < n; i += 2) taken = taken - (b[i] + -a[i]) - (b[i + 1] + -a[i + 1]);
  for (int i = 0; i < n; i += 2) nested = (1 - (b[i] - a[i])) + (1 - (b[i + 1] - a[i + 1])) + nested;
  out[0] = tree, out[1] = taken, out[2] = nested;
}

#pragma heddle
void differences_by_column(int n, int m, const float* a, const float* b, float* y) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i += 2)
      y[j] += (a[i * m + j] - b[i * m + j]) + (a[(i + 1) * m + j] - b[(i + 1) * m + j]);
}

// The large terms cancel among themselves.
#pragma heddle
float two_kinds_of_sum(int n, const float* large, const float* small) {
  float l0 = 0, l1 = 0, s0 = 0, s1 = 0;
  for (int i = 0; i < n; i += 2) {
    l0 += large[i], s0 += small[i];
    l1 += large[i + 1], s1 += small[i + 1];
  }
  return (l0 + l1) + (s0 + s1);
}

// Such short sums stay in order, in the threads that run the rows.
#pragma heddle
void signed_sums(int rows, const int* a, const int* b, int* y) {
  for (int r = 0; r < rows; r++) {
    int gap = 0, pairs = 100, even = 0, odd = -7;
    for (int i = 0; i < 4; i += 2) gap += (a[i] - b[i]) + (a[i + 1] - b[i + 1]);
    for (int i = 0; i < 2; i += 2) pairs += a[i + 1] + a[i + 2];
    for (int i = 0; i < 4; i += 2) even += a[i], odd += a[i + 1];
    y[3 * r] = gap, y[3 * r + 1] = pairs, y[3 * r + 2] = even + odd;
  }
}

#pragma heddle
void wide_values(long n, long limit, const long* a, const long* b, long* x, long* y, long* z) {
  for (long i = 0; i < n; i += 2) {
    x[i] = (i >= limit) + 2 * (a[i] > b[n - 1 - i]) + 4 * (i == a[i]);
    x[i + 1] = (i + 1 >= limit) + 2 * (a[i + 1] > b[n - 2 - i]) + 4 * (i + 1 == a[i + 1]);
  }
  for (long i = 0; i < n; i += 2) {
    y[i] = (a[i] - b[i]) * 5 + (b[i] - a[i]) * i;
    y[i + 1] = (a[i + 1] - b[i + 1]) * 5 + (b[i + 1] - a[i + 1]) * (i + 1);
  }
  for (long i = 0; i < n; i += 2) {
    z[i] = (int)a[i] * 3 + (int)i;
    z[i + 1] = (int)a[i + 1] * 3 + (int)(i + 1);
  }
}

#pragma heddle
void wide_sums(int rows, long start, const long* a, const long* b, long* y) {
  for (int r = 0; r < rows; r++) {
    y[r] = start;
    for (int i = 0; i < 4; i++) y[r] += a[i] - b[i];
  }
}

int main(void) {
  enum { n = 600, m = 3 };
  static float a[n], b[n], large[n], small[n], out[3], columns[m];
  for (int i = 0; i < n; i++) {
    b[i] = i % 5 ? 2e7f : 0;
    a[i] = i % 5 ? 2e7f : 0.5f;
    large[i] = i == 0 ? 0x1p30f : i == n - 1 ? -0x1p30f : 0;
    small[i] = 0.5f;
  }
  differences(n, a, b, out);
  SHOW_F32("differences", out, 3);
  differences_by_column(n / m, m, a, b, columns);
  SHOW_F32("columns", columns, m);
  out[0] = two_kinds_of_sum(n, large, small);
  SHOW_F32("two kinds", out, 1);

  const int high[4] = {INT_MAX, INT_MAX - 1, -INT_MAX, -INT_MAX + 20};
  const int near[4] = {INT_MAX - 9, INT_MAX - 5, -INT_MAX + 1, -INT_MAX};
  int sums[6];
  signed_sums(2, high, near, sums);
  SHOW_INT(int, "signed sums", sums, 6);

  const long p[4] = {LONG_MAX, LONG_MIN + 9, LONG_MIN, LONG_MAX - 3};
  const long q[4] = {LONG_MAX - 2, LONG_MIN, LONG_MIN + 1, LONG_MAX};
  long x[4], y[4], z[4];
  wide_values(4, LONG_MIN, p, q, x, y, z);
  SHOW_INT(long, "x", x, 4);
  SHOW_INT(long, "y", y, 4);
  SHOW_INT(long, "z", z, 4);
  wide_sums(4, 1000, p, q, x);
  SHOW_INT(long, "wide sums", x, 4);
  return 0;
}
