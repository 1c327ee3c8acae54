#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct { int x, y, cost; } MotionVector;

static int sad_16x16(const uint8_t *a, const uint8_t *b, int stride)
{
    int sum = 0;
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 16; x++)
            sum += abs(a[x] - b[x]);
        a += stride;
        b += stride;
    }
    return sum;
}

/* Exhaustive integer-pel search for every macroblock. */
void motion_search(const uint8_t *cur, const uint8_t *ref, int width, int height, int range,
                   int lambda, MotionVector *mvs)
{
    int mb_width = width / 16, mb_height = height / 16;

    for (int mb_y = 0; mb_y < mb_height; mb_y++)
        for (int mb_x = 0; mb_x < mb_width; mb_x++) {
            const uint8_t *block = cur + 16 * (mb_y * width + mb_x);
            MotionVector best = { 0, 0, INT_MAX };

            for (int dy = -range; dy <= range; dy++)
                for (int dx = -range; dx <= range; dx++) {
                    int x = 16 * mb_x + dx, y = 16 * mb_y + dy;
                    if (x < 0 || y < 0 || x + 16 > width || y + 16 > height)
                        continue;
                    int cost = sad_16x16(block, ref + y * width + x, width)
                             + lambda * (abs(dx) + abs(dy));
                    if (cost < best.cost) {
                        best.x = dx;
                        best.y = dy;
                        best.cost = cost;
                    }
                }
            mvs[mb_y * mb_width + mb_x] = best;
        }
}
