// expect: throughout
// threads: 100
// A local array serves every block in turn, and a callee with checks fills it piece by piece.
#include <assert.h>
#include <math.h>

#include "check.h"

static float levels_of(int n, const float* x, int* level) {
  float top = 0;
  for (int i = 0; i < n; i++) top = fmaxf(top, x[i]);
  if (top == 0) {
    for (int i = 0; i < n; i++) level[i] = 0;
    return 0;
  }
  for (int i = 0; i < n; i++) {
    assert(x[i] >= 0);
    level[i] = (int)(x[i] * 15) / (int)top;
  }
  return top;
}

#pragma heddle
void pack(int blocks, const float* restrict x, int* restrict y, float* restrict tops) {
  int level[128];
  for (int b = 0; b < blocks; b++) {
    for (int j = 0; j < 8; j++) tops[b * 8 + j] = levels_of(16, x + b * 128 + 16 * j, level + 16 * j);
    for (int i = 0; i < 64; i++) y[b * 64 + i] = level[i] | level[127 - i] << 4;
  }
}

int main(void) {
  enum { blocks = 100 };
  static float x[blocks * 128], tops[blocks * 8];
  static int y[blocks * 64];
  for (int i = 0; i < blocks * 128; i++) x[i] = (float)(i / 16 % 5 ? i * 37 % 101 : 0);
  pack(blocks, x, y, tops);
  SHOW_INT(int, "y", y, blocks * 64);
  SHOW_F32("tops", tops, blocks * 8);
  return 0;
}
