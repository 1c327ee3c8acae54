// expect: parallel
// A float's bits read by memcpy and through a union, and words reached through a byte pointer with a byte pitch.
#include <string.h>
#include "check.h"

#pragma heddle
void keep_top_half(int n, const float* x, uint16_t* top) {
  for (int i = 0; i < n; i++) {
    uint32_t bits;
    memcpy(&bits, &x[i], sizeof bits);
    top[i] = (uint16_t)((bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
  }
}

#pragma heddle
void restore_floats(int n, const uint16_t* top, float* x) {
  for (int i = 0; i < n; i++) {
    union { uint32_t bits; float value; } both;
    both.bits = (uint32_t)top[i] << 16;
    x[i] = both.value;
  }
}

#pragma heddle
void invert_colours(int height, int width, uint8_t* image, int pitch_bytes) {
  for (int y = 0; y < height; y++) {
    uint32_t* line = (uint32_t*)(image + y * pitch_bytes);
    for (int x = 0; x < width; x++) line[x] ^= 0x00ffffffu;
  }
}

static void trial(int height, int width) {
  int n = height * width, words = height * (width + 3);
  float* x = NEW(float, n);
  uint16_t* top = NEW(uint16_t, n);
  uint32_t* image = NEW(uint32_t, words);
  FILL(float, x, n, -9, 9, 1); FILL(uint32_t, image, words, 0, 4e9, 2);
  keep_top_half(n, x, top);
  restore_floats(n, top, x);
  invert_colours(height, width, (uint8_t*)image, 4 * (width + 3));
  SHOW_INT(uint16_t, "top", top, n); SHOW_BITS(float, "x", x, n); SHOW_INT(uint32_t, "image", image, words);
  free(x), free(top), free(image);
}

int main(void) {
  trial(5, 13);
  trial(31, 47);
  return 0;
}
