// expect: parallel
// Scatters of whole rows, into cells with bins and beyond them, at any alignment. Some terms are
// zeros or subnormal, which a vector's atomic would flush.
#include "check.h"

#pragma heddle
void gather_clusters(int n, int dim, const int* label, const float* x, float* restrict sum,
                     int* restrict count) {
  for (int i = 0; i < n; i++) {
    const int c = label[i];
    count[c]++;
    for (int d = 0; d < dim; d++) sum[c * dim + d] += x[i * dim + d];
  }
}

#pragma heddle
void moments(int n, int dim, const int* to, const float* x, float* restrict sum,
             float* restrict squares) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < dim; d++) {
      sum[to[i] * dim + d] += x[i * dim + d];
      squares[to[i] * dim + d] += x[i * dim + d] * x[i * dim + d];
    }
}

int main(void) {
  enum { n = 150, targets = 90 };
  const int dims[] = {3, 16, 61, 132};
  int *to = NEW(int, n), *count = NEW(int, targets);
  FILL(int, to, n, 0, targets, 1);
  for (int s = 0; s < 4; s++) {
    const int dim = dims[s], cells = targets * dim;
    float *x = NEW(float, n * dim), *sum = NEW(float, cells), *squares = NEW(float, cells);
    for (int i = 0; i < n * dim; i++) x[i] = (i % 11 - 5) * (i % dim == 9 ? 0x1p-140f : 1);
    for (int i = 0; i < cells; i++) sum[i] = squares[i] = 0;
    for (int i = 0; i < targets; i++) count[i] = 0;
    gather_clusters(n, dim, to, x, sum, count);
    moments(n, dim, to, x, sum, squares);
    SHOW_INT(int, "count", count, targets);
    SHOW_BITS(float, "sum", sum, cells);
    SHOW_BITS(float, "squares", squares, cells);
    free(x), free(sum), free(squares);
  }
  free(to), free(count);
  return 0;
}
