#include <stddef.h>
#include <stdint.h>

enum { QA_CLOUD = 1 << 1, QA_SHADOW = 1 << 3 };

#define NO_DATE 255

/* The greenest clear observation of each pixel in a season, and its date. */
void ndvi_composite(int ndates, size_t npixels, const int16_t *red, const int16_t *nir,
                    const uint8_t *qa, float *max_ndvi, uint8_t *best_date) {
    for (size_t p = 0; p < npixels; p++) {
        float best = -1.0f;
        uint8_t when = NO_DATE;
        for (int d = 0; d < ndates; d++) {
            size_t at = d * npixels + p;
            if (qa[at] & (QA_CLOUD | QA_SHADOW))
                continue;
            int total = nir[at] + red[at];
            if (total <= 0)
                continue;
            float ndvi = (float)(nir[at] - red[at]) / total;
            if (ndvi > best) {
                best = ndvi;
                when = (uint8_t)d;
            }
        }
        max_ndvi[p] = best;
        best_date[p] = when;
    }
}
