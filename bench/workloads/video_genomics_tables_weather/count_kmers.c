#include <stddef.h>
#include <stdint.h>

static inline int encode(char base)
{
	switch (base) {
	case 'A': return 0;
	case 'C': return 1;
	case 'G': return 2;
	case 'T': return 3;
	default: return -1;
	}
}

/* Adds each read's canonical k-mers to a table of 4^k counters. An N restarts the window. */
void count_kmers(const char *reads, size_t n_reads, int read_len, int k, uint32_t *counts)
{
	const uint64_t mask = (1ULL << 2 * k) - 1;
	const int shift = 2 * (k - 1);

	for (size_t r = 0; r < n_reads; ++r) {
		const char *seq = reads + r * read_len;
		uint64_t fwd = 0, rev = 0;
		int l = 0;
		for (int i = 0; i < read_len; ++i) {
			int c = encode(seq[i]);
			if (c < 0) {
				l = 0;
				continue;
			}
			fwd = (fwd << 2 | c) & mask;
			rev = rev >> 2 | (uint64_t)(3 - c) << shift;
			if (++l >= k)
				++counts[fwd < rev ? fwd : rev];
		}
	}
}
