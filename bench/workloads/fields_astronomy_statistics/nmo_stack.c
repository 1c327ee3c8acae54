#include <math.h>
#include <stddef.h>

/* Corrects common-midpoint gathers for normal moveout and stacks them, with a stretch mute. */
void nmo_stack(int ncmp, int fold, int nt, float dt, float max_stretch, const float *offset,
               const float *vrms, const float *gathers, float *stack)
{
    for (int cmp = 0; cmp < ncmp; cmp++) {
        for (int it = 0; it < nt; it++) {
            float slowness = 1.0f / (vrms[cmp * nt + it] * dt); /* samples a metre */
            float t0 = (float)it, sum = 0.0f;
            int live = 0;
            for (int j = 0; j < fold; j++) {
                const float *trace = gathers + ((size_t)cmp * fold + j) * nt;
                float moveout = offset[cmp * fold + j] * slowness;
                float t = sqrtf(t0 * t0 + moveout * moveout);
                int k = (int)t;
                if (k >= nt - 1 || t > max_stretch * t0)
                    continue;
                float frac = t - k;
                sum += (1.0f - frac) * trace[k] + frac * trace[k + 1];
                live++;
            }
            stack[cmp * nt + it] = live > 0 ? sum / live : 0.0f;
        }
    }
}
