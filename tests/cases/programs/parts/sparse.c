// The loop functions of conjugate_gradients_in_two_files.c.
#include "sparse.h"

void multiply(const Sparse* a, const double* x, double* y) {
  for (int r = 0; r < a->n; r++) {
    double sum = 0;
    for (int k = a->start[r]; k < a->start[r + 1]; k++) sum += a->value[k] * x[a->column[k]];
    y[r] = sum;
  }
}

double dot(int n, const double* x, const double* y) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

void combine(int n, double a, const double* x, double b, const double* y, double* out) {
  for (int i = 0; i < n; i++) out[i] = a * x[i] + b * y[i];
}
