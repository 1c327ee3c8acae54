#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Multiplies by a Q31 number and by 2^-shift, rounding to nearest. */
static inline int32_t rescale(int32_t x, int32_t multiplier, int shift) {
  const int total = 31 + shift;
  const int64_t half = (int64_t)1 << (total - 1);
  return (int32_t)(((int64_t)x * multiplier + half) >> total);
}

/* Turns the accumulators of a convolution, in NHWC, into int8 activations. */
void requantize_channels(int pixels, int channels, const int32_t *acc, const int32_t *bias,
                         const int32_t *multiplier, const int32_t *shift, int output_offset,
                         int act_min, int act_max, int8_t *output) {
  for (int p = 0; p < pixels; ++p) {
    for (int c = 0; c < channels; ++c) {
      int32_t v = rescale(acc[p * channels + c] + bias[c], multiplier[c], shift[c]);
      v += output_offset;
      v = MAX(v, act_min);
      v = MIN(v, act_max);
      output[p * channels + c] = (int8_t)v;
    }
  }
}
