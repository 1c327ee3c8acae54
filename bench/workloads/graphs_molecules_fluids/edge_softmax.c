#include <math.h>

/* Normalizes attention scores over each node's incoming edges, head by head. */
void edge_softmax(int n, int heads, const long *indptr, const float *score, float *alpha) {
  for (int v = 0; v < n; ++v) {
    const long lo = indptr[v], hi = indptr[v + 1];
    for (int h = 0; h < heads; ++h) {
      float top = -INFINITY, sum = 0.f;
      for (long e = lo; e < hi; ++e) top = fmaxf(top, score[e * heads + h]);
      for (long e = lo; e < hi; ++e) sum += alpha[e * heads + h] = expf(score[e * heads + h] - top);
      for (long e = lo; e < hi; ++e) alpha[e * heads + h] /= sum;
    }
  }
}
