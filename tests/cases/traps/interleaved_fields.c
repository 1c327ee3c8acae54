// expect: parallel
// Fields at constant strides, at every alignment. Gaps keep their values, and arrays end at their last used cell.
#include "check.h"

struct body {
  float x, y, z;
  int id;
};

#pragma heddle
void swap_channels(int n, const uint8_t* in, uint8_t* out) {
  for (int p = 0; p < n; p++) {
    uint8_t r = in[3 * p], g = in[3 * p + 1], b = in[3 * p + 2];
    out[3 * p] = b, out[3 * p + 1] = g, out[3 * p + 2] = r;
  }
}

#pragma heddle
void to_planes(int n, const uint8_t* in, double* out) {
  for (int c = 0; c < 3; c++)
    for (int p = 0; p < n; p++)
      out[c * n + p] = in[3 * p + c];
}

#pragma heddle
void square(int n, const int* in, int* out) {
  for (int i = 0; i < n; i++) {
    int re = in[2 * i], im = in[2 * i + 1];
    out[2 * i] = re * re - im * im;
    out[2 * i + 1] = 2 * re * im;
  }
}

#pragma heddle
void two_of_six(int n, short* cells) {
  for (int i = 0; i < n; i++) {
    cells[6 * i] += cells[6 * i + 1];
    cells[6 * i + 2] = (short)(cells[6 * i] - 1);
  }
}

#pragma heddle
void spread(int n, const int* in, int* out) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 7; k++)
      out[7 * i + k] = in[i + k] * k;
}

/* In place, each channel reads what the one before it wrote. */
#pragma heddle
void chain(int n, const int* in, int* out) {
  for (int i = 0; i < n; i++) {
    int carry = 0;
    for (int k = 0; k < 3; k++) {
      carry ^= in[3 * i + k] + in[3 * i];
      out[3 * i + k] = carry;
    }
  }
}

#pragma heddle
void drift(int n, struct body* bodies) {
  for (int i = 0; i < n; i++) {
    bodies[i].x += bodies[i].y;
    bodies[i].z = bodies[i].x + bodies[i].id;
  }
}

static void bytes(int n, int shift) {
  uint8_t *in = NEW(uint8_t, 3 * n + shift), *out = NEW(uint8_t, 3 * n + 5 * shift);
  double* planes = NEW(double, 3 * n);
  FILL(uint8_t, in, 3 * n + shift, 0, 256, 1);
  swap_channels(n, in + shift, out + 5 * shift);
  SHOW_INT(uint8_t, "swapped", out + 5 * shift, 3 * n);
  swap_channels(n, in + shift, in + shift);
  to_planes(n, in + shift, planes);
  SHOW_BITS(double, "planes", planes, 3 * n);
  free(in), free(out), free(planes);
}

static void words(int n, int shift) {
  int *in = NEW(int, 2 * n + 8), *out = NEW(int, 7 * n + shift);
  short* cells = NEW(short, 6 * n + shift);
  FILL(int, in, 2 * n + 8, -99, 99, 2);
  FILL(short, cells, 6 * n + shift, -999, 999, 3);
  square(n, in + 1, out + shift);
  square(n, out + shift, out + shift);
  SHOW_INT(int, "squares", out + shift, 2 * n);
  spread(n, in + 2, out + shift);
  chain(n, out + shift, out + shift);
  SHOW_INT(int, "spread", out + shift, 7 * n);
  two_of_six(n, cells + shift);
  SHOW_INT(short, "cells", cells, 6 * n + shift);
  free(in), free(out), free(cells);
}

int main(void) {
  const int sizes[] = {0, 1, 31, 48, 67, 530, 2203};
  for (int s = 0; s < 7; s++) {
    const int n = sizes[s];
    for (int shift = 0; shift < 4; shift++)
      bytes(n, shift + s), words(n, shift);
    struct body* bodies = NEW(struct body, n);
    for (int i = 0; i < n; i++)
      bodies[i] = (struct body){(float)i, (float)(i % 7), -1.0f, 3 * i};
    drift(n, bodies);
    for (int i = 0; i < n; i++)
      printf("%d %d %d %d\n", (int)bodies[i].x, (int)bodies[i].y, (int)bodies[i].z, bodies[i].id);
    free(bodies);
  }
  return 0;
}
