// expect: throughout
// threads: 256
// A residual through a row of scratch, whose right-hand side may be its result.
#include "check.h"

#pragma heddle
void residual(int rows, int n, const double* u, const double* v, double* r, double* sides) {
  for (int j = 1; j < rows - 1; j++) {
    for (int i = 0; i < n; i++) sides[i] = u[(j - 1) * n + i] + u[(j + 1) * n + i];
    for (int i = 1; i < n - 1; i++)
      r[j * n + i] = v[j * n + i] - 4 * u[j * n + i] + sides[i - 1] + sides[i + 1];
  }
}

int main(void) {
  enum { rows = 60, n = 20 };
  double *u = NEW(double, rows* n), *r = NEW(double, rows* n), sides[n];
  for (int i = 0; i < rows * n; i++) u[i] = i * 37 % 101, r[i] = i % 7;
  residual(rows, n, u, r, r, sides);
  SHOW_F64("r", r, rows * n);
  SHOW_F64("sides", sides, n);
  free(u), free(r);
  return 0;
}
