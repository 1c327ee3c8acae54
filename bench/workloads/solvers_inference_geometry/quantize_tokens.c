#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Smooths each channel, then quantizes each token symmetrically with a scale of its own. */
void quantize_tokens(size_t tokens, size_t hidden, const float *restrict x,
                     const float *restrict smooth, int8_t *restrict q, float *restrict scales)
{
    for (size_t t = 0; t < tokens; t++) {
        const float *row = x + t * hidden;
        int8_t *out = q + t * hidden;

        float amax = 1e-8f;
        for (size_t j = 0; j < hidden; j++)
            amax = fmaxf(amax, fabsf(row[j] * smooth[j]));

        const float inv = 127.0f / amax;
        for (size_t j = 0; j < hidden; j++)
            out[j] = (int8_t)lrintf(row[j] * smooth[j] * inv);
        scales[t] = amax / 127.0f;
    }
}
