// expect: parallel
// Permutations of bytes, pixels and pairs, with short axes, reversed axes and gaps that must survive.
#include "check.h"

#pragma heddle
void turn_bytes(int n, int h, int w, const uint8_t* in, uint8_t* out) {
  for (int i = 0; i < n; i++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[(i * w + x) * h + y] = in[(i * h + y) * w + x];
}

#pragma heddle
void rotate_pixels(int h, int w, const uint8_t* in, uint8_t* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++) out[(x * h + h - 1 - y) * 3 + c] = in[(y * w + x) * 3 + c];
}

#pragma heddle
void add_adjoint(int h, int w, const double* a, double* b) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      b[2 * (y * w + x)] += a[2 * (x * h + y)];
      b[2 * (y * w + x) + 1] -= a[2 * (x * h + y) + 1];
    }
}

#pragma heddle
void to_real_parts(int h, int w, const uint8_t* in, const double* mean, double* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[2 * (x * h + y)] = in[y * w + x] - mean[x];
}

#pragma heddle
void split_heads(int t, int h, int d, const double* turn, const double* in, double* out) {
  for (int i = 0; i < t; i++)
    for (int j = 0; j < h; j++)
      for (int k = 0; k < d; k++) out[(j * t + i) * d + k] = in[(i * h + j) * d + k] * turn[i * d + k];
}

#pragma heddle
void reverse(int n, const uint8_t* in, uint8_t* out) {
  for (int i = 0; i < n; i++) out[i] = in[n - 1 - i] ^ in[3 * (n - i) - 1];
}

#pragma heddle
void nibbles(int n, const uint8_t* in, double* out) {
  for (int i = 0; i < n; i++) out[i] = in[i / 2] >> i % 2 * 4 & 15;
}

#pragma heddle
void rotate_channels(int h, int w, int depth, const uint8_t* in, uint8_t* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < depth; c++)
        out[((w - 1 - x) * h + y) * depth + c] = in[(y * w + x) * depth + c];
}

#pragma heddle
void mirror_channels(int h, int w, int depth, const uint8_t* in, uint8_t* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < depth; c++)
        out[(y * w + x) * depth + c] = in[(y * w + w - 1 - x) * depth + c];
}

int main(void) {
  const int shapes[][2] = {{0, 3}, {1, 1}, {3, 700}, {701, 4}, {16, 80}, {133, 67}};
  for (int s = 0; s < 6; s++) {
    const int h = shapes[s][0], w = shapes[s][1], n = h * w, shift = s % 2 * s;
    uint8_t *in = NEW(uint8_t, 3 * n + shift), *out = NEW(uint8_t, 3 * n);
    double *a = NEW(double, 2 * n), *b = NEW(double, 2 * n);
    FILL(uint8_t, in, 3 * n + shift, 0, 255, 1);
    FILL(double, a, 2 * n, -1, 1, 2);
    FILL(double, b, 2 * n, -1, 1, 3);
    turn_bytes(3, h, w, in + shift, out);
    SHOW_INT(uint8_t, "turned", out, 3 * n);
    rotate_pixels(h, w, in + shift, out);
    SHOW_INT(uint8_t, "rotated", out, 3 * n);
    rotate_channels(h, 3 * w / (s + 1), s + 1, in + shift, out);
    SHOW_INT(uint8_t, "channels", out, 3 * n);
    mirror_channels(h, 3 * w / (s + 1), s + 1, in + shift, out);
    SHOW_INT(uint8_t, "mirrored", out, 3 * n);
    reverse(n, in + shift, out);
    SHOW_INT(uint8_t, "reversed", out, n);
    add_adjoint(h, w, a, b);
    SHOW_BITS(double, "added", b, 2 * n);
    to_real_parts(h, w, in, a, b);
    SHOW_BITS(double, "parts", b, 2 * n);
    nibbles(n, in + shift, a);
    split_heads(h / 2, 4, w, a, a, b);
    SHOW_BITS(double, "heads", b, 2 * n);
    free(in), free(out), free(a), free(b);
  }
  return 0;
}
