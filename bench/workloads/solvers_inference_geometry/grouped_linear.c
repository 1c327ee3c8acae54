#include <stdint.h>

/* y = x W' + bias, with float activations, and int8 weights that have a scale for each group. */
void grouped_linear(int tokens, int d_in, int d_out, int group_size, const float *restrict x,
                    const int8_t *restrict w, const float *restrict scales,
                    const float *restrict bias, float *restrict y)
{
    const int groups = d_in / group_size;

    for (int t = 0; t < tokens; t++) {
        for (int o = 0; o < d_out; o++) {
            float acc = bias[o];
            for (int g = 0; g < groups; g++) {
                float part = 0.0f;
                for (int k = g * group_size; k < (g + 1) * group_size; k++)
                    part += x[t * d_in + k] * (float)w[o * d_in + k];
                acc += part * scales[o * groups + g];
            }
            y[t * d_out + o] = acc;
        }
    }
}
