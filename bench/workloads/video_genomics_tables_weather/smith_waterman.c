#include <stdint.h>

#define MAX_QUERY 160

static inline int max2(int a, int b) { return a > b ? a : b; }

/* The best local alignment score of each read against its candidate window, with affine gaps.
 * A gap's first base costs gap_open, and each further one gap_ext. */
void smith_waterman(int n_pairs, int qlen, int tlen, const uint8_t *queries, const uint8_t *targets,
                    int match, int mismatch, int gap_open, int gap_ext, int *score)
{
    for (int p = 0; p < n_pairs; p++) {
        const uint8_t *q = &queries[p * qlen], *t = &targets[p * tlen];
        int H[MAX_QUERY], E[MAX_QUERY];
        int best = 0;

        for (int j = 0; j < qlen; j++)
            H[j] = E[j] = 0;
        for (int i = 0; i < tlen; i++) {
            int diag = 0, left = 0, f = 0;
            for (int j = 0; j < qlen; j++) {
                int h = diag + (q[j] == t[i] ? match : -mismatch);
                E[j] = max2(E[j] - gap_ext, H[j] - gap_open);
                f = max2(f - gap_ext, left - gap_open);
                h = max2(max2(h, 0), max2(E[j], f));
                diag = H[j];
                H[j] = left = h;
                if (h > best)
                    best = h;
            }
        }
        score[p] = best;
    }
}
