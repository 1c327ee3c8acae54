#include <stddef.h>
#include <stdint.h>

#define BLOCK 16
#define TAPS 8
#define BORDER 32

struct mv { int16_t x, y; };

static const int8_t qpel_filter[4][TAPS] = {
    {  0, 0,   0, 64,  0,   0, 0,  0 },
    { -1, 4, -10, 58, 17,  -5, 1,  0 },
    { -1, 4, -11, 40, 40, -11, 4, -1 },
    {  0, 1,  -5, 17, 58, -10, 4, -1 },
};

static inline uint8_t clip_pixel(int v)
{
    return v < 0 ? 0 : v > 255 ? 255 : v;
}

/* HEVC quarter-pel motion compensation. Each reference picture has a border on all sides. */
void predict_luma(uint8_t *dst, const uint8_t *ref, const struct mv *mvs, int pictures,
                  int width, int height)
{
    const ptrdiff_t stride = width + 2 * BORDER;
    const int cols = width / BLOCK, rows = height / BLOCK;

    for (int p = 0; p < pictures; p++)
        for (int b = 0; b < rows * cols; b++) {
            struct mv mv = mvs[p * rows * cols + b];
            int x0 = b % cols * BLOCK, y0 = b / cols * BLOCK;
            const int8_t *fh = qpel_filter[mv.x & 3], *fv = qpel_filter[mv.y & 3];
            const uint8_t *src = ref + p * stride * (height + 2 * BORDER)
                               + (BORDER + y0 + (mv.y >> 2) - 3) * stride
                               + BORDER + x0 + (mv.x >> 2) - 3;
            uint8_t *out = dst + ((size_t)p * height + y0) * width + x0;
            int16_t tmp[BLOCK + TAPS - 1][BLOCK];

            for (int y = 0; y < BLOCK + TAPS - 1; y++)
                for (int x = 0; x < BLOCK; x++) {
                    int sum = 0;
                    for (int k = 0; k < TAPS; k++)
                        sum += fh[k] * src[y * stride + x + k];
                    tmp[y][x] = sum;
                }
            for (int y = 0; y < BLOCK; y++)
                for (int x = 0; x < BLOCK; x++) {
                    int sum = 0;
                    for (int k = 0; k < TAPS; k++)
                        sum += fv[k] * tmp[y + k][x];
                    out[y * width + x] = clip_pixel((sum + 2048) >> 12);
                }
        }
}
