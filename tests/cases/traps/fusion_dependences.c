// expect: parallel
// Neighbouring loops that look alike, where the second needs other iterations of the first.
#include "check.h"

#pragma heddle
void reads_ahead(int n, int* x, int* y) {
  for (int i = 0; i < n; i++)
    x[i] += i;
  for (int i = 0; i < n; i++)
    y[i] = x[i + 1] - x[i];
}

#pragma heddle
void overwrites_an_input(int n, int* x, int* y) {
  for (int i = 0; i < n; i++)
    y[i] = x[n - 1 - i];
  for (int i = 0; i < n; i++)
    x[i] = y[i] + 1;
}

#pragma heddle
void other_bounds(int n, int* x, int* y) {
  for (int i = 0; i < n; i++)
    x[i] *= 2;
  for (int i = 1; i < n; i++)
    y[i] = x[i];
  for (int i = 1; i <= n; i++)
    y[i] += x[i];
}

#pragma heddle
void through_scalars(int n, int* x, int* y) {
  int last = 0;
  for (int i = 0; i < n; i++) {
    last = x[i] + 5;
    x[i] = last;
  }
  int total = last;
  for (int i = 0; i < n; i++)
    total += x[i];
  for (int i = 0; i < n; i++)
    y[i] = total - x[i];
  int first = y[0];
  for (int i = 0; i < n; i++)
    y[i] -= first;
}

#pragma heddle
void last_of_either(int n, int* x, int* y) {
  for (int i = 0; i < n; i++)
    if (x[i] % 2 == 0) y[0] = i;
  for (int i = 0; i < n; i++)
    if (x[i] % 2 == 1 && i < n / 2) y[0] = -i;
}

#pragma heddle
void sometimes_stored(int n, int* x, int* y) {
  for (int i = 0; i < n; i++)
    if (y[i] > 500) x[i] = -1;
  for (int i = 0; i < n; i++)
    y[i] = x[i];
}

#pragma heddle
void rows_turned_round(int n, int* x, int* y) {
  for (int r = 0; r < n / 8; r++) {
    int row[8];
    for (int c = 0; c < 8; c++)
      row[c] = x[r * 8 + c] + y[r];
    for (int c = 0; c < 8; c++)
      x[r * 8 + 7 - c] = row[c];
  }
}

int main(void) {
  void (*const functions[])(int, int*, int*) = {
      reads_ahead,    overwrites_an_input, other_bounds,     through_scalars,
      last_of_either, sometimes_stored,    rows_turned_round};
  const int sizes[] = {0, 1, 1031};
  for (int f = 0; f < 7; f++)
    for (int s = 0; s < 3; s++) {
      int n = sizes[s];
      int* x = NEW(int, n + 1);
      int* y = NEW(int, n + 1);
      FILL(int, x, n + 1, 0, 1000, s);
      FILL(int, y, n + 1, 0, 1000, s + 3);
      functions[f](n, x, y);
      SHOW_INT(int, "x", x, n + 1);
      SHOW_INT(int, "y", y, n + 1);
      free(x);
      free(y);
    }
  return 0;
}
