#include <math.h>

#define SUPPORT 3
#define WIDTH (2 * SUPPORT + 1)
#define OVERSAMPLE 128

typedef struct {
    float u, v;
    float re, im;
    float weight; /* zero if flagged */
} Visibility;

/* Convolves visibilities onto a complex uv grid, with a separable, oversampled kernel. */
void grid_visibilities(int nvis, const Visibility *vis, float uvscale, const float *taps,
                       int size, float *grid)
{
    for (int n = 0; n < nvis; n++) {
        if (vis[n].weight == 0.0f) continue;
        float x = vis[n].u * uvscale + size / 2;
        float y = vis[n].v * uvscale + size / 2;
        int iu = (int)floorf(x), iv = (int)floorf(y);
        if (iu < SUPPORT || iu >= size - SUPPORT || iv < SUPPORT || iv >= size - SUPPORT) continue;
        const float *ku = taps + (int)((x - iu) * OVERSAMPLE) * WIDTH;
        const float *kv = taps + (int)((y - iv) * OVERSAMPLE) * WIDTH;
        for (int j = -SUPPORT; j <= SUPPORT; j++) {
            for (int i = -SUPPORT; i <= SUPPORT; i++) {
                float w = vis[n].weight * kv[j + SUPPORT] * ku[i + SUPPORT];
                int cell = (iv + j) * size + iu + i;
                grid[2 * cell] += w * vis[n].re;
                grid[2 * cell + 1] += w * vis[n].im;
            }
        }
    }
}
