// Its first argument picks a function, and the second gives a size.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double cells[4096];

// For all that the host can tell, each step sweeps all the cells.
#pragma heddle
void once(int steps, int n, double* a) {
  for (int i = 0; i < n; i++)
    for (int t = 0; t < steps; t++)
      if (t < 2) a[i] += exp(-a[i]);
}

#pragma heddle
void step(int steps, int n, double* a) {
  for (int i = 0; i < n; i++)
    for (int t = 0; t < steps; t++)
      if (t < 2) a[i] += exp(-a[i]);
}

#pragma heddle
void chain(int n, int divisor, double* a) {
  if (a[0] < 0)
    for (int i = 1; i < n / divisor; i++) a[i % 4096] = sin(a[(i - 1) % 4096]);
}

int main(int count, char** words) {
  const int size = atoi(words[count - 1]);
  if (words[1][0] == 'o') once(size, 4096, cells);
  if (words[1][0] == 'c') {
    chain(size, 1, cells);
    chain(size, 0, cells);
  }
  for (int i = 0; i < 20 && words[1][0] == 's'; i++) step(size, 4096, cells);
  printf("%.3f\n", cells[7]);
}
