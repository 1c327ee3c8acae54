#include <stddef.h>
#include <stdint.h>

#define MIN_FLAT 0.1f

/* Turns raw frames into electrons a second. Saturated and dead pixels become zero. */
void calibrate_ccd(size_t nframes, size_t npix, const uint16_t *raw, const float *exptime,
                   const float *bias, const float *dark, const float *flat, float gain,
                   int saturation, float *science)
{
    for (size_t f = 0; f < nframes; f++) {
        const uint16_t *src = raw + f * npix;
        float *dst = science + f * npix;
        for (size_t p = 0; p < npix; p++) {
            if (src[p] >= saturation || flat[p] < MIN_FLAT) {
                dst[p] = 0.0f;
            } else {
                float adu = src[p] - bias[p] - dark[p] * exptime[f];
                dst[p] = gain * adu / (flat[p] * exptime[f]);
            }
        }
    }
}
