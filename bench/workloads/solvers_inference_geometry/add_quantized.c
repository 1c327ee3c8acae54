#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* A residual connection and its ReLU, on tensors that each have a scale and a zero point. */
void add_quantized(size_t count, const uint8_t *a, float a_scale, int a_zero, const uint8_t *b,
                   float b_scale, int b_zero, uint8_t *out, float out_scale, int out_zero) {
  const float inv_scale = 1.0f / out_scale;
  for (size_t i = 0; i < count; i++) {
    const float sum = a_scale * (a[i] - a_zero) + b_scale * (b[i] - b_zero);
    int q = (int)roundf(sum * inv_scale) + out_zero;
    if (q < out_zero) q = out_zero;
    if (q > 255) q = 255;
    out[i] = (uint8_t)q;
  }
}
