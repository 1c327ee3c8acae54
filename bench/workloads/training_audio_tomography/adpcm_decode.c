#include <stddef.h>
#include <stdint.h>

#define BLOCK_BYTES 256
#define BLOCK_SAMPLES (1 + 2 * (BLOCK_BYTES - 4))

static const int8_t index_table[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

static const int16_t step_table[89] = {
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408,
    449, 494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066,
    2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630,
    9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767};

static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

/* Decodes mono IMA ADPCM. Each block's header holds its first sample and its step index. */
void adpcm_decode(const uint8_t *data, size_t nblocks, int16_t *pcm)
{
    for (size_t b = 0; b < nblocks; b++) {
        const uint8_t *src = data + b * BLOCK_BYTES;
        int16_t *dst = pcm + b * BLOCK_SAMPLES;
        int predictor = (int16_t)(src[0] | src[1] << 8);
        int index = clamp(src[2], 0, 88);

        dst[0] = predictor;
        for (int i = 0; i < BLOCK_SAMPLES - 1; i++) {
            int code = i & 1 ? src[4 + i / 2] >> 4 : src[4 + i / 2] & 15;
            int diff = ((2 * (code & 7) + 1) * step_table[index]) >> 3;
            predictor = clamp(code & 8 ? predictor - diff : predictor + diff, -32768, 32767);
            index = clamp(index + index_table[code & 7], 0, 88);
            dst[i + 1] = predictor;
        }
    }
}
