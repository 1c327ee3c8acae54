#include <math.h>
#include <stdint.h>

/* One iteration over incoming edges. Returns how far the scores moved. */
double pagerank_pull(int32_t n, const int64_t *in_index, const int32_t *in_neigh,
                     const int32_t *out_degree, float damping, float *contrib, float *score) {
  const float base = (1.0f - damping) / n;
  double error = 0;
  for (int32_t v = 0; v < n; v++) contrib[v] = score[v] / out_degree[v];
  for (int32_t u = 0; u < n; u++) {
    float incoming = 0;
    for (int64_t e = in_index[u]; e < in_index[u + 1]; e++) incoming += contrib[in_neigh[e]];
    float old = score[u];
    score[u] = base + damping * incoming;
    error += fabs(score[u] - old);
  }
  return error;
}
