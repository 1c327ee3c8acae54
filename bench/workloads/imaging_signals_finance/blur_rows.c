#include <stddef.h>
#include <stdint.h>

static inline int reflect101(int i, int n)
{
    if (i < 0) return -i;
    if (i >= n) return 2 * n - 2 - i;
    return i;
}

/* The horizontal half of a separable Gaussian, on interleaved channels. */
void blur_rows(const uint8_t *src, uint8_t *dst, int width, int height, int channels,
               const float *kernel, int radius)
{
    const size_t stride = (size_t)width * channels;
    for (int y = 0; y < height; y++) {
        const uint8_t *in = src + y * stride;
        uint8_t *out = dst + y * stride;
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++) {
                float acc = 0.f;
                for (int k = -radius; k <= radius; k++)
                    acc += kernel[k + radius] * in[reflect101(x + k, width) * channels + c];
                out[x * channels + c] = (uint8_t)(acc + 0.5f);
            }
    }
}
