// expect: correct
// Scratch with irregular subscripts is private to a line only where the line fills what it reads.
#include "check.h"

// With an even step some cells are never filled, and add up from line to line.
#pragma heddle
void strided(int lines, int n, int step, const int* x, int* y, int* t) {
  for (int line = 0; line < lines; line++) {
    for (int i = 0; i < n; i++) t[i * step % n] = x[line * n + i];
    for (int i = 0; i < n; i++) y[line * n + i] = t[i] += i;
  }
}

// Data decides whether a cell is filled, or keeps an earlier line's value.
#pragma heddle
void masked(int lines, int n, int filled, const int* x, int* y, int* t) {
  for (int line = 0; line < lines; line++) {
    for (int i = 0; i < filled; i++) t[i ^ 1] = line;
    for (int i = 0; i < n; i++)
      if (x[line * n + i] % 3 == 0) t[i ^ 3] = x[line * n + i];
    for (int i = 0; i < n; i++) y[line * n + i] = t[i];
  }
}

int main(void) {
  enum { lines = 40, n = 8 };
  int *x = NEW(int, lines* n), *y = NEW(int, lines* n), *t = NEW(int, n);
  for (int i = 0; i < lines * n; i++) x[i] = i * 37 % 101, t[i % n] = i;
  for (int step = 2; step <= 3; step++) {
    strided(lines, n, step, x, y, t);
    SHOW_INT(int, "strided", y, lines* n);
    masked(lines, n, step == 2 ? n / 2 : n, x, y, t);
    SHOW_INT(int, "masked", y, lines* n);
    SHOW_INT(int, "t", t, n);
  }
  strided(lines, n, 3, x, y, x + 5 * n);
  SHOW_INT(int, "scratch in the input", y, lines* n);
  strided(lines - 1, n, 3, x, x + n, t);
  SHOW_INT(int, "shifted", x, lines* n);
  strided(0, n, 3, NULL, NULL, NULL);
  free(x), free(y), free(t);
  return 0;
}
