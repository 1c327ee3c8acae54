#include <stdint.h>

#define CTU 64
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    int32_t diff[5];
    int32_t count[5];
} SaoStats;

static inline int sign_of(int v) { return (v > 0) - (v < 0); }

/* For each CTU, the coding error in each edge category along the direction (dx, dy). */
void sao_statistics(const uint8_t *orig, const uint8_t *rec, int width, int height, int dx, int dy,
                    SaoStats *stats)
{
    int ctus_x = (width + CTU - 1) / CTU, ctus_y = (height + CTU - 1) / CTU;
    int step = dy * width + dx;

    for (int cy = 0; cy < ctus_y; cy++) {
        for (int cx = 0; cx < ctus_x; cx++) {
            SaoStats *s = &stats[cy * ctus_x + cx];
            int x_end = MIN((cx + 1) * CTU, width - 1), y_end = MIN((cy + 1) * CTU, height - 1);

            for (int k = 0; k < 5; k++)
                s->diff[k] = s->count[k] = 0;
            for (int y = MAX(cy * CTU, 1); y < y_end; y++) {
                for (int x = MAX(cx * CTU, 1); x < x_end; x++) {
                    int i = y * width + x;
                    int edge = 2 + sign_of(rec[i] - rec[i - step])
                                 + sign_of(rec[i] - rec[i + step]);
                    s->diff[edge] += orig[i] - rec[i];
                    s->count[edge]++;
                }
            }
        }
    }
}
