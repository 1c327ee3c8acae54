// Each function but the last takes a slow path for some arguments.
#include <stdio.h>

void mirror(int n, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] = x[n - 1 - i] * y[i];
}

void scatter(int n, const int* to, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[to[i]] += x[i];
}

#ifndef PARALLEL
void chain(int n, int* x) {
  for (int i = 1; i < n; i++) x[i] = x[i - 1] * x[i - 1] % 7;
}

void follow(int n, int* at, float* y) {
  for (int i = 0; i < n; i++) at[i] += 1, y[at[i]] += 1;
}
#endif

void mean(int n, const float* x, float* out) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  out[0] = sum / n;
}

#ifndef LAUNCHERS
int main(int count, char** words) {
  float x[8] = {1, 2, 3, 4}, y[8] = {1, 1, 1, 1}, huge[2] = {3e38f, 1};
  int to[4] = {2, 2, 0, 1};
  mirror(4, x, y), mirror(0, y, y), scatter(4, to, x, y), mean(4, y, x);
  puts("fast"), fflush(stdout);
  if (count > 1) scatter(2, to, huge, y);
  mirror(4, y, y), mirror(4, y, y);
#ifndef PARALLEL
  chain(0, to), chain(4, to), follow(1, to, y);
#endif
  printf("%g %g %d\n", x[0], y[0], to[3]);
}
#endif
