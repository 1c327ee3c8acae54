// expect: copies 253000
// Conjugate gradients on a sparse matrix, with the vector operations in another file and a residual printed each step.
// A hand port moves 84,492 bytes: the matrix (60,004) and b (12,000) up, x down (12,000), and 16 bytes a step and 8.
// with: parts/sparse.c
#include <math.h>
#include <string.h>

#include "check.h"
#include "parts/sparse.h"

enum { N = 1500, STEPS = 30 };

static Sparse ring(int n) {
  Sparse a = {n, NEW(int, n + 1), NEW(int, 3 * n), NEW(double, 3 * n)};
  if (!a.start || !a.column || !a.value) exit(1);
  int k = 0;
  for (int r = 0; r < n; r++) {
    a.start[r] = k;
    for (int d = -1; d <= 1; d++) {
      a.column[k] = (r + 7 * d + n) % n;
      a.value[k++] = d ? -1 : 2.01 + rand() % 8 * 0.01;
    }
  }
  a.start[n] = k;
  return a;
}

int main(void) {
  Sparse a = ring(N);
  double *x = calloc(N, sizeof *x), *r = NEW(double, N), *p = NEW(double, N), *q = NEW(double, N);
  if (!x || !r || !p || !q) return 1;
  FILL(double, r, N, -1, 1, 1);
  memcpy(p, r, N * sizeof *p);
  double rho = dot(N, r, r);
  for (int step = 0; step < STEPS && rho > 1e-20; step++) {
    multiply(&a, p, q);
    double alpha = rho / dot(N, p, q);
    combine(N, 1, x, alpha, p, x);
    combine(N, 1, r, -alpha, q, r);
    double old = rho;
    rho = dot(N, r, r);
    combine(N, 1, r, rho / old, p, p);
    printf("# f64 residual\n%.17g\n", sqrt(rho));
  }
  SHOW_F64("x", x, N);
  return 0;
}
