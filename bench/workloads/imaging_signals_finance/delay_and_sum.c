#include <stddef.h>

void delay_and_sum(size_t beams, size_t sensors, size_t samples, size_t record_len,
                   const float *restrict rec, const int *restrict delay,
                   const float *restrict shade, float *restrict beam)
{
    for (size_t b = 0; b < beams; ++b)
        for (size_t t = 0; t < samples; ++t) {
            float acc = 0.0f;
            for (size_t s = 0; s < sensors; ++s)
                acc += shade[s] * rec[s * record_len + t + delay[b * sensors + s]];
            beam[b * samples + t] = acc;
        }
}
