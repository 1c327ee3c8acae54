// expect: parallel
// flags: -fopenmp
// Stores through a permutation, which only the user knows to be one.
#include "check.h"

#pragma heddle
void place(int n, const int* restrict to, const float* restrict x, float* restrict y) {
  float t;
#pragma omp parallel for private(t) \
    schedule(static)
  for (int i = 0; i < n; i++) {
    t = 2 * x[i];
    y[to[i]] = t;
  }
}

#pragma heddle
void halve(int n, const int* restrict to, float* restrict y) {
#pragma heddle parallel
  for (int i = 0; i < n; i++) y[to[i]] = y[to[i]] / 2 + i;
}

int main(void) {
  enum { n = 301 };
  int to[n];
  float x[n], y[n];
  for (int i = 0; i < n; i++) to[i] = i * 10 % n;
  FILL(float, x, n, -1, 1, 1);
  place(n, to, x, y);
  halve(n, to, y);
  SHOW_F32("y", y, n);
  return 0;
}
