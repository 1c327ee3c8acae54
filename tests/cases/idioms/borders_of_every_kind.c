// expect: parallel
// Border tests, clamps, mirrors and wraps in several types, on images that are all border and on some with an interior.
#include <stddef.h>

#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int mirror(int i, int n) {
  if (i < 0) i = -i - 1;
  if (i >= n) i = 2 * n - 1 - i;
  return i;
}

#pragma heddle
void periodic(int h, int w, const int* in, int* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int left = x == 0 ? w - 1 : x - 1, up = (y + h - 1) % h, down = (y + 1) % h;
      out[y * w + x] = in[y * w + left] + 2 * in[y * w + (x + 1) % w] + 3 * in[up * w + x] + 5 * in[down * w + x];
    }
}

#pragma heddle
void life(size_t h, size_t w, const unsigned char* in, unsigned char* out) {
  for (size_t y = 0; y < h; y++)
    for (size_t x = 0; x < w; x++) {
      size_t up = y ? y - 1 : 0, down = MIN(y + 1, h - 1);
      out[y * w + x] = in[y * w + (x + w - 1) % w] + in[up * w + x] - in[down * w + (x + 1) % w];
    }
}

#pragma heddle
void box(int h, int w, const int* in, int* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0, count = 0;
      for (int row = MAX(y - 1, 0); row <= MIN(y + 1, h - 1); row++)
        for (int col = MAX(x - 1, 0); col <= MIN(x + 1, w - 1); col++) sum += in[row * w + col], count++;
      out[y * w + x] = sum / count;
    }
}

#pragma heddle
void shrink(int h, int w, int out_w, int stride, int pad, const int* in, int* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < out_w; x++) {
      int sum = in[mirror(y - 1, h) * w];
      for (int k = 0; k < 3; k++) {
        int col = x * stride + k - pad;
        if ((unsigned)col < (unsigned)w) sum += in[y * w + col];
      }
      out[y * w + x] += sum;
    }
}

#pragma heddle
void roll(unsigned n, unsigned by, const int* in, int* out) {
  for (unsigned i = 0; i < n; i++) out[i] += in[(i + n - by) % n] + in[(i + 1) & (n - 1)];
}

int main(void) {
  const int shapes[][2] = {{1, 1}, {2, 3}, {16, 32}, {15, 141}};
  for (int s = 0; s < 4; s++) {
    int h = shapes[s][0], w = shapes[s][1], n = h * w;
    int *in = NEW(int, n), *out = NEW(int, n);
    unsigned char *cells = NEW(unsigned char, n), *next = NEW(unsigned char, n);
    FILL(int, in, n, 0, 1000, s);
    FILL(unsigned char, cells, n, 0, 100, s);
    periodic(h, w, in, out);
    SHOW_INT(int, "periodic", out, n);
    life(h, w, cells, next);
    SHOW_INT(unsigned char, "life", next, n);
    box(h, w, in, out);
    for (int stride = -1; stride < 3; stride++) shrink(h, w, (w + 1) / 2, stride, s, in, out);
    roll(n, 1, in, out);
    roll(n, n + 5, in, out);
    SHOW_INT(int, "out", out, n);
    free(in), free(out), free(cells), free(next);
  }
  return 0;
}
