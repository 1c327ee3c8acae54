// expect: parallel
// Block-quantised weights whose elements hold a union and bit-fields, written and then read.
#include "check.h"
struct block {
  union { struct { float step, least; } range; float pair[2]; } head;
  unsigned shift : 3, negate : 1, tag : 12;
  uint8_t nibbles[8];
};

#pragma heddle
void pack(int blocks, const uint8_t* level, const float* step, struct block* out) {
  for (int b = 0; b < blocks; b++) {
    out[b].head.range.step = step[b];
    out[b].head.range.least = step[b] / 2;
    out[b].shift = b % 3;
    out[b].negate = b & 1;
    out[b].tag = b & 4095;
    for (int k = 0; k < 8; k++) out[b].nibbles[k] = level[16 * b + k] | level[16 * b + 8 + k] << 4;
  }
}

#pragma heddle
void unpack(int blocks, const struct block* in, float* weight, int* tag) {
  for (int b = 0; b < blocks; b++) {
    float step = in[b].head.pair[0] * (1 << in[b].shift), least = in[b].head.pair[1];
    if (in[b].negate) step = -step;
    for (int k = 0; k < 8; k++) {
      weight[16 * b + k] = least + step * (in[b].nibbles[k] & 15);
      weight[16 * b + 8 + k] = least + step * (in[b].nibbles[k] >> 4);
    }
    tag[b] = in[b].tag;
  }
}

static void trial(int blocks) {
  uint8_t* level = NEW(uint8_t, 16 * blocks);
  float *step = NEW(float, blocks), *weight = NEW(float, 16 * blocks);
  int* tag = NEW(int, blocks);
  struct block* packed = calloc(blocks, sizeof *packed);
  FILL(uint8_t, level, 16 * blocks, 0, 16, 1); FILL(float, step, blocks, 0.1, 1, 2);
  pack(blocks, level, step, packed);
  unpack(blocks, packed, weight, tag);
  SHOW_F32("weight", weight, 16 * blocks); SHOW_INT(int, "tag", tag, blocks);
  free(level), free(step), free(weight), free(tag), free(packed);
}

int main(void) {
  trial(7);
  trial(131);
  return 0;
}
