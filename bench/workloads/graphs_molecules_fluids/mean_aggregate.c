#include <stddef.h>

/* GraphSAGE: the mean of each node's neighbours' features. */
void mean_aggregate(int nodes, int dim, const int *rowptr, const int *col, const float *feat,
                    float *out) {
  for (int v = 0; v < nodes; v++) {
    float *o = out + (size_t)v * dim;
    for (int d = 0; d < dim; d++) o[d] = 0.f;
    for (int e = rowptr[v]; e < rowptr[v + 1]; e++) {
      const float *f = feat + (size_t)col[e] * dim;
      for (int d = 0; d < dim; d++) o[d] += f[d];
    }
    int degree = rowptr[v + 1] - rowptr[v];
    if (degree > 0)
      for (int d = 0; d < dim; d++) o[d] /= degree;
  }
}
