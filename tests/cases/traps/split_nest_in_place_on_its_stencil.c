// expect: correct
// Parts of a split nest may not work in place on an array that another part reads.
#include "check.h"

#pragma heddle
void residual(int rows, int n, const int* u, const int* v, int* r, int* sides) {
  for (int j = 1; j < rows - 1; j++) {
    for (int i = 0; i < n; i++) sides[i] = u[(j - 1) * n + i] + u[(j + 1) * n + i];
    for (int i = 1; i < n - 1; i++)
      r[j * n + i] = (v[(j - 1) * n + i] + sides[i - 1] + sides[i + 1]) % 1000;
  }
}

int main(void) {
  enum { rows = 12, n = 20 };
  int *u = NEW(int, rows* n), *r = NEW(int, rows* n), sides[n];
  for (int i = 0; i < rows * n; i++) u[i] = i * 37 % 101, r[i] = i % 7;
  residual(rows, n, u, r, r, sides);
  SHOW_INT(int, "v is r", r, rows* n);
  residual(rows, n, r, u, r, sides);
  SHOW_INT(int, "u is r", r, rows* n);
  free(u), free(r);
  return 0;
}
