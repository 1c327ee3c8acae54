#include <stddef.h>
#include <stdint.h>

#define BLOCK_VALUES 128

struct block_header {
	int32_t base;
	uint32_t first_word;
	uint32_t width; /* In bits, below 32. */
};

/* Decodes a column stored as bit-packed distances from each block's minimum. */
void unpack_column(const struct block_header *headers, size_t n_blocks, const uint32_t *words,
		   int32_t *restrict out)
{
	for (size_t b = 0; b < n_blocks; b++) {
		const uint32_t *in = words + headers[b].first_word;
		unsigned width = headers[b].width;
		uint32_t mask = (1u << width) - 1;

		for (unsigned i = 0; i < BLOCK_VALUES; i++) {
			unsigned word = i * width / 32, shift = i * width % 32;
			uint32_t v = in[word] >> shift;

			if (shift + width > 32)
				v |= in[word + 1] << (32 - shift);
			out[b * BLOCK_VALUES + i] = headers[b].base + (int32_t)(v & mask);
		}
	}
}
