// expect: correct
// Loops that may share a kernel, called with every way for their arrays to coincide or overlap.
#include "check.h"

#pragma heddle
void chain(int n, const int* x, int* t, int* y) {
  for (int i = 0; i < n; i++)
    t[i] = x[i] % 100 * 3;
  for (int i = 0; i < n; i++)
    y[i] = t[i] + 1;
}

// In place, the second loop sees the first one's stores through x.
#pragma heddle
void reread(int n, const int* x, int* t, int* y) {
  for (int i = 0; i < n; i++)
    y[i] = t[i] % 100 + 7;
  for (int i = 0; i < n; i++)
    y[i] += x[i] % 100;
}

#pragma heddle
void staged(int n, const int* x, int* t, int* y) {
  int stage[256];
  for (int i = 0; i < n; i++)
    stage[i] = x[i] - t[i];
  for (int i = 0; i < n; i++)
    y[i] = stage[i] / 2;
}

#pragma heddle
void summed(int n, const int* x, int* t, int* y) {
  for (int i = 0; i < n; i++)
    t[i] = x[i] % 50;
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += t[i] + y[i] % 9;
  y[0] = sum;
}

int main(void) {
  enum { N = 133, CELLS = 3 * N + 2 };
  const int starts[][3] = {{0, N, 2 * N}, {0, 0, N}, {0, N, 0}, {0, N, N}, {0, 0, 0},    {0, N, 1},
                           {1, N + 1, 0}, {0, 1, 2 * N}, {0, N, N + 1}, {0, N + 1, N}};
  void (*const functions[])(int, const int*, int*, int*) = {chain, reread, staged, summed};
  int* cells = NEW(int, CELLS);
  for (int f = 0; f < 4; f++)
    for (int s = 0; s < 10; s++) {
      FILL(int, cells, CELLS, 0, 1000, s);
      functions[f](N, cells + starts[s][0], cells + starts[s][1], cells + starts[s][2]);
      SHOW_INT(int, "cells", cells, CELLS);
    }
  free(cells);
  return 0;
}
