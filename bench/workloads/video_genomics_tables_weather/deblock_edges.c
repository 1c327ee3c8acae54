#include <stdint.h>
#include <stdlib.h>

#define CLIP3(lo, hi, v) ((v) < (lo) ? (lo) : (v) > (hi) ? (hi) : (v))

typedef uint16_t pixel;

/* The weak filter, in place, on the vertical edges of the 8x8 grid. There is a boundary strength
 * for every four lines of an edge, and a QP for every block. */
void deblock_edges(pixel *plane, int width, int height, const uint8_t *bs, const int8_t *qp,
                   const uint8_t *tc_table, int bit_depth)
{
	const int max = (1 << bit_depth) - 1;
	const int w8 = width >> 3;
	int x, y;

	for (y = 0; y < height; y++) {
		for (x = 8; x < width; x += 8) {
			int strength = bs[(y >> 2) * w8 + (x >> 3)];
			if (!strength)
				continue;

			const int8_t *q = &qp[(y >> 3) * w8 + (x >> 3)];
			int tc = tc_table[((q[-1] + q[0] + 1) >> 1) + 2 * (strength - 1)];
			pixel *pix = plane + y * width + x;
			int p1 = pix[-2], p0 = pix[-1], q0 = pix[0], q1 = pix[1];
			int delta = (9 * (q0 - p0) - 3 * (q1 - p1) + 8) >> 4;

			if (abs(delta) < 10 * tc) {
				delta = CLIP3(-tc, tc, delta);
				pix[-1] = CLIP3(0, max, p0 + delta);
				pix[0] = CLIP3(0, max, q0 - delta);
			}
		}
	}
}
