#include <stdint.h>

static uint32_t xorshift32(uint32_t *state)
{
    uint32_t x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return *state = x;
}

/* The means of resamples drawn with replacement. Each replicate has its own nonzero seed. */
void bootstrap_means(int n, const double *data, int replicates, const uint32_t *seeds,
                     double *means)
{
    for (int b = 0; b < replicates; b++) {
        uint32_t state = seeds[b];
        double sum = 0.0;
        for (int i = 0; i < n; i++) {
            uint32_t pick = (uint32_t)(((uint64_t)xorshift32(&state) * n) >> 32);
            sum += data[pick];
        }
        means[b] = sum / n;
    }
}
