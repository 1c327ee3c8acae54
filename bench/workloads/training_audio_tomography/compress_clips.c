#include <math.h>
#include <stddef.h>

/* A compressor over a batch of clips. A peak follower with separate attack and release sets the
   gain; above the threshold, the level rises by `slope` of its excess. */
void compress_clips(size_t nclips, size_t len, const float *in, float *out, float attack,
                    float release, float threshold, float slope)
{
    for (size_t c = 0; c < nclips; ++c) {
        float env = 0.0f;
        for (size_t i = 0; i < len; ++i) {
            const float x = in[c * len + i];
            const float level = fabsf(x);
            env += (level > env ? attack : release) * (level - env);
            float gain = 1.0f;
            if (env > threshold)
                gain = (threshold + slope * (env - threshold)) / env;
            out[c * len + i] = x * gain;
        }
    }
}
