static const float taps[5] = {1 / 16.f, 4 / 16.f, 6 / 16.f, 4 / 16.f, 1 / 16.f};

static inline int clampi(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

void pyramid_down(const float *restrict src, int sw, int sh, float *restrict dst)
{
    int dw = (sw + 1) / 2, dh = (sh + 1) / 2;
    for (int y = 0; y < dh; y++)
        for (int x = 0; x < dw; x++) {
            float acc = 0;
            for (int j = 0; j < 5; j++) {
                const float *line = src + clampi(2 * y + j - 2, 0, sh - 1) * sw;
                for (int i = 0; i < 5; i++)
                    acc += taps[j] * taps[i] * line[clampi(2 * x + i - 2, 0, sw - 1)];
            }
            *dst++ = acc;
        }
}
