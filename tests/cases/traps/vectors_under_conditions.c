// expect: parallel
// Skipped stores leave their cells alone, and skipped loads may have no cell.
#include "check.h"

#pragma heddle
void keep_bright(int n, int least, const uint8_t* in, uint8_t* out) {
  for (int i = 0; i < n; i++)
    if (in[i] >= least)
      out[i] = (uint8_t)(in[i] / 2);
}

#pragma heddle
void count_up(int n, const int* flags, int* counts) {
  for (int i = 0; i < n; i++)
    if (flags[i])
      counts[i] += 1;
}

#pragma heddle
void pick(int n, int split, const int* low, const int* high, int* out) {
  for (int i = 0; i < n; i++)
    out[i] = i < split ? low[i] : high[i - split];
}

#pragma heddle
void fold(int n, const int* signs, int* cells, int* copy) {
  for (int i = 0; i < n; i++) {
    if (signs[i] < 0)
      cells[i] = -cells[i];
    else if (cells[i] > 50)
      cells[i] = 50;
    copy[i] = cells[i];
  }
}

#pragma heddle
void paint(int n, const int* flags, uint8_t* rgb) {
  for (int p = 0; p < n; p++)
    if (flags[p])
      rgb[3 * p] = 255, rgb[3 * p + 1] = (uint8_t)p, rgb[3 * p + 2] = 0;
}

static void check(int n, int shift) {
  const int half = n / 2;
  uint8_t *in = NEW(uint8_t, n + shift), *out = NEW(uint8_t, n + 3), *rgb = NEW(uint8_t, 3 * half);
  int *flags = NEW(int, n), *counts = NEW(int, half + shift), *cells = NEW(int, n), *copy = NEW(int, n + shift);
  FILL(uint8_t, in, n + shift, 0, 256, 1);
  FILL(uint8_t, out, n + 3, 0, 256, 2);
  FILL(uint8_t, rgb, 3 * half, 0, 256, 3);
  FILL(int, counts, half + shift, 0, 99, 4);
  FILL(int, cells, n, -99, 99, 5);
  for (int i = 0; i < n; i++)
    flags[i] = i < half && i % 23 != 7;
  keep_bright(n, 40 * shift, in + shift, out + 3);
  keep_bright(n, 20, out + 3, out + 3);
  SHOW_INT(uint8_t, "out", out, n + 3);
  count_up(n, flags, counts + shift);
  SHOW_INT(int, "counts", counts, half + shift);
  paint(n, flags, rgb);
  SHOW_INT(uint8_t, "rgb", rgb, 3 * half);
  pick(n, half, counts + shift, cells + half, flags);
  FILL(int, copy, n + shift, 0, 9, 6);
  fold(n, flags, cells, copy + shift);
  SHOW_INT(int, "cells", cells, n);
  SHOW_INT(int, "copy", copy, n + shift);
  free(in), free(out), free(rgb), free(flags), free(counts), free(cells), free(copy);
}

int main(void) {
  const int sizes[] = {0, 2, 19, 64, 1111};
  for (int s = 0; s < 5; s++)
    for (int shift = 0; shift < 4; shift++)
      check(sizes[s], shift);
  return 0;
}
