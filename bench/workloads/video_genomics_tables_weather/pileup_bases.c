#include <stdint.h>

typedef struct {
    int32_t pos;
    int16_t length;
    int16_t mapq;
} alignment_t;

/* Adds ungapped reads, sorted by position, to the counts of A, C, G and T at each site. */
void pileup_bases(const alignment_t *aln, int n_reads, int max_len, const uint8_t *bases,
                  const uint8_t *quals, int min_mapq, int min_baseq, int (*depth)[4])
{
    int r, i;

    for (r = 0; r < n_reads; r++) {
        const alignment_t *a = &aln[r];
        const uint8_t *b = bases + (int64_t)r * max_len;
        const uint8_t *q = quals + (int64_t)r * max_len;

        if (a->mapq < min_mapq) continue;
        for (i = 0; i < a->length; i++)
            if (q[i] >= min_baseq && b[i] < 4)
                depth[a->pos + i][b[i]]++;
    }
}
