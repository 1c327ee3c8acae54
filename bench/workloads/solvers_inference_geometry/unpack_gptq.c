#include <stddef.h>
#include <stdint.h>

/* Expands 4-bit weights. A word of qweight packs eight rows, and one of qzeros eight columns.
   g_idx gives each row's group. Zero points are stored less one. */
void unpack_gptq(int in_features, int out_features, const uint32_t *qweight,
                 const uint32_t *qzeros, const float *scales, const int *g_idx, float *weight)
{
    for (int k = 0; k < in_features; k++) {
        int g = g_idx[k];
        for (int n = 0; n < out_features; n++) {
            int q = (qweight[(size_t)(k / 8) * out_features + n] >> (4 * (k % 8))) & 0xF;
            int z = (qzeros[g * (out_features / 8) + n / 8] >> (4 * (n % 8))) & 0xF;
            weight[(size_t)k * out_features + n] = scales[g * out_features + n] * (q - (z + 1));
        }
    }
}
