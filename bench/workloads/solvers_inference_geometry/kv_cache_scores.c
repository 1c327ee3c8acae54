#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Attention logits of one decoding step against an int8 key cache, laid out as
   [batch][n_kv_heads][max_len][head_dim]. Several query heads share each key head. */
void kv_cache_scores(int batch, int n_heads, int n_kv_heads, int max_len, int head_dim,
                     const int *seq_len, const float *query, const int8_t *key_cache,
                     const float *key_scale, float *att) {
    int kv_mul = n_heads / n_kv_heads;
    float norm = 1.0f / sqrtf(head_dim);
    for (int b = 0; b < batch; b++) {
        for (int h = 0; h < n_heads; h++) {
            const float *q = query + (b * n_heads + h) * head_dim;
            size_t first = (size_t)(b * n_kv_heads + h / kv_mul) * max_len;
            for (int t = 0; t < seq_len[b]; t++) {
                const int8_t *k = key_cache + (first + t) * head_dim;
                float score = 0.0f;
                for (int i = 0; i < head_dim; i++) {
                    score += q[i] * k[i];
                }
                att[(size_t)(b * n_heads + h) * max_len + t] = score * key_scale[first + t] * norm;
            }
        }
    }
}
