// What the files of conjugate_gradients_in_two_files.c share.
#pragma once

typedef struct {
  int n;
  int *start, *column;
  double* value;
} Sparse;

void multiply(const Sparse* a, const double* x, double* y);
double dot(int n, const double* x, const double* y);
void combine(int n, double a, const double* x, double b, const double* y, double* out);
