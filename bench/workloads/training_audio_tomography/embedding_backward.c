#include <stddef.h>

/* Adds each token's gradient to its row of the table. Padding gets none. */
void embedding_backward(int ntokens, int dim, const int *ids, int pad_id, float scale,
                        const float *grad_out, float *grad_table)
{
  for (int t = 0; t < ntokens; t++) {
    if (ids[t] == pad_id)
      continue;
    float *dst = grad_table + (size_t)ids[t] * dim;
    const float *src = grad_out + (size_t)t * dim;
    for (int d = 0; d < dim; d++)
      dst[d] += scale * src[d];
  }
}
