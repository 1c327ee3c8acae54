// expect: parallel
// Loads that are scattered along a row, and quotients and remainders of every type and sign by a parameter.
#include <stdint.h>

#include "check.h"

#pragma heddle
void resize(int h, int w, int out_h, int out_w, const unsigned char* in, unsigned char* out) {
  for (int y = 0; y < out_h; y++)
    for (int x = 0; x < out_w; x++) out[y * out_w + x] = in[y * h / out_h * w + x * w / out_w];
}

#pragma heddle
void shear(int h, int w, float slope, const unsigned char* in, unsigned char* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int left = (int)(x * slope), right = left + 1 < w ? left + 1 : left;
      if (y % 3) out[y * w + x] += in[y * w + left] - in[y * w + right];
    }
}

#pragma heddle
void divide(int n, int64_t by, const int64_t* x, int64_t* y) {
  int narrow = (int)by | 1;
  unsigned word = (unsigned)by | 1;
  uint64_t wide = by;
  for (int i = 0; i < n; i++) {
    uint64_t mixed = x[i] / by + x[i] % by + (uint64_t)x[i] / wide;
    y[i] = mixed + (int)x[i] % narrow + (unsigned)x[i] / word + (unsigned)x[i] % word;
  }
}

int main(void) {
  const int shapes[][2] = {{1, 1}, {19, 5}, {17, 41}};
  for (int s = 0; s < 3; s++) {
    int h = shapes[s][0], w = shapes[s][1];
    unsigned char *in = NEW(unsigned char, 7 * 9), *a = NEW(unsigned char, h * w), *b = NEW(unsigned char, h * w);
    FILL(unsigned char, in, 7 * 9, 0, 255, s);
    FILL(unsigned char, b, h * w, 0, 255, s);
    resize(7, 9, h, w, in, a);
    shear(h, w, 0.75f, a, b);
    SHOW_INT(unsigned char, "b", b, h * w);
    free(in), free(a), free(b);
  }
  const int64_t edges[] = {1, 2, 3, 7, 641, -5, INT32_MAX, 1LL << 31, UINT32_MAX - 2, UINT32_MAX - 4, 1LL << 32, -(1LL << 40)};
  int64_t *x = NEW(int64_t, 36), *y = NEW(int64_t, 36);
  for (int i = 0; i < 36; i++) x[i] = edges[i / 3] + i % 3 - 1;
  for (int e = 0; e < 12; e++) {
    divide(36, edges[e], x, y);
    SHOW_INT(int64_t, "y", y, 36);
  }
  free(x), free(y);
  return 0;
}
