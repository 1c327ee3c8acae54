#include <stdint.h>

/* H.264's 4x4 forward transform of the residual, then dead-zone quantisation. */
void transform_residual(int16_t *restrict levels, const uint8_t *restrict src,
                        const uint8_t *restrict pred, int width, int height,
                        const int *restrict mf, int qbits)
{
    const int bias = (1 << qbits) / 6;

    for (int by = 0; by < height / 4; by++) {
        for (int bx = 0; bx < width / 4; bx++) {
            int16_t *out = levels + 16 * (by * (width / 4) + bx);
            int d[4][4], t[4][4];

            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) {
                    int at = (4 * by + i) * width + 4 * bx + j;
                    d[i][j] = src[at] - pred[at];
                }
            for (int i = 0; i < 4; i++) {
                int s03 = d[i][0] + d[i][3], s12 = d[i][1] + d[i][2];
                int d03 = d[i][0] - d[i][3], d12 = d[i][1] - d[i][2];
                t[i][0] = s03 + s12;
                t[i][1] = 2 * d03 + d12;
                t[i][2] = s03 - s12;
                t[i][3] = d03 - 2 * d12;
            }
            for (int j = 0; j < 4; j++) {
                int s03 = t[0][j] + t[3][j], s12 = t[1][j] + t[2][j];
                int d03 = t[0][j] - t[3][j], d12 = t[1][j] - t[2][j];
                d[0][j] = s03 + s12;
                d[1][j] = 2 * d03 + d12;
                d[2][j] = s03 - s12;
                d[3][j] = d03 - 2 * d12;
            }
            for (int k = 0; k < 16; k++) {
                int c = d[k >> 2][k & 3];
                out[k] = c >= 0 ? (c * mf[k] + bias) >> qbits : -((bias - c * mf[k]) >> qbits);
            }
        }
    }
}
