#include <stdint.h>

#define FLAG_REVERSE 0x10

static char complement(char c)
{
    return c == 'A' ? 'T' : c == 'C' ? 'G' : c == 'G' ? 'C' : c == 'T' ? 'A' : 'N';
}

/* Aligned records back to FASTQ: the sequencer's orientation, and printable qualities. */
void restore_strand(long n, const int64_t *restrict offset, const uint16_t *restrict flag,
                    const char *restrict seq, const uint8_t *restrict qual,
                    char *restrict out_seq, char *restrict out_qual)
{
    for (long r = 0; r < n; r++) {
        int64_t beg = offset[r];
        int len = (int)(offset[r + 1] - beg);

        if (flag[r] & FLAG_REVERSE) {
            for (int i = 0; i < len; i++) {
                out_seq[beg + i] = complement(seq[beg + len - 1 - i]);
                out_qual[beg + i] = qual[beg + len - 1 - i] + 33;
            }
        } else {
            for (int i = 0; i < len; i++) {
                out_seq[beg + i] = seq[beg + i];
                out_qual[beg + i] = qual[beg + i] + 33;
            }
        }
    }
}
