// expect: correct
// Each piece leaves its last cell, or the block its last piece, as an earlier block set it.
#include "check.h"

static void fill(int n, int value, int* to) {
  for (int i = 0; i < n; i++) to[i] = value + i;
}

#pragma heddle
void gaps(int blocks, int* y) {
  int cells[32];
  for (int b = 0; b < blocks; b++) {
    if (b % 4 == 0) fill(32, -b, cells);
    for (int j = 0; j < 4; j++) fill(7, b, cells + 8 * j);
    for (int i = 0; i < 32; i++) y[b * 32 + i] = cells[31 - i];
  }
}

#pragma heddle
void short_of_one(int blocks, int* y) {
  int cells[32];
  for (int b = 0; b < blocks; b++) {
    for (int j = 0; j < (b % 3 ? 3 : 4); j++) fill(8, b + j, cells + 8 * j);
    for (int j = 0; j < 4; j++)
      for (int i = 0; i < 8; i++) y[b * 32 + 8 * j + i] = cells[8 * j + i];
  }
}

int main(void) {
  int y[12 * 32];
  gaps(12, y);
  SHOW_INT(int, "gaps", y, 12 * 32);
  short_of_one(12, y);
  SHOW_INT(int, "short", y, 12 * 32);
  return 0;
}
