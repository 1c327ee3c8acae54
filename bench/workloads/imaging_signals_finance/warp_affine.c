#include <math.h>

static float sample(const float *img, int w, int h, int x, int y)
{
    return (x < 0 || y < 0 || x >= w || y >= h) ? 0.0f : img[y * w + x];
}

/* Each frame has its own 2x3 map from output to input coordinates. */
void warp_affine(int frames, int h, int w, const float maps[][6], const float *src, float *dst)
{
    for (int f = 0; f < frames; f++) {
        const float *m = maps[f];
        const float *img = src + (long)f * h * w;
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                float sx = m[0] * x + m[1] * y + m[2];
                float sy = m[3] * x + m[4] * y + m[5];
                int x0 = (int)floorf(sx), y0 = (int)floorf(sy);
                float fx = sx - x0, fy = sy - y0;
                float top = (1 - fx) * sample(img, w, h, x0, y0)
                          + fx * sample(img, w, h, x0 + 1, y0);
                float bot = (1 - fx) * sample(img, w, h, x0, y0 + 1)
                          + fx * sample(img, w, h, x0 + 1, y0 + 1);
                dst[((long)f * h + y) * w + x] = (1 - fy) * top + fy * bot;
            }
    }
}
