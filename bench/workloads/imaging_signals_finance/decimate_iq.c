#include <stddef.h>
#include <stdint.h>

/* Filters interleaved I and Q samples from an ADC, and keeps one in `factor`. */
void decimate_iq(const int16_t *iq, size_t n_out, int factor, const float *h, int ntaps, float *out)
{
    for (size_t m = 0; m < n_out; m++) {
        const int16_t *p = iq + 2 * m * factor;
        float re = 0, im = 0;
        for (int k = 0; k < ntaps; k++) {
            re += h[k] * p[2 * k];
            im += h[k] * p[2 * k + 1];
        }
        out[2 * m] = re * (1.0f / 32768);
        out[2 * m + 1] = im * (1.0f / 32768);
    }
}
