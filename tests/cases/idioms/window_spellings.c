// expect: parallel
// Filters, pools and stars whose windows have run-time sizes: likely ones, others, none and too long.
#include "check.h"

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

static int mirrored(int i, int n) { return i < 0 ? -i - 1 : i >= n ? 2 * n - 1 - i : i; }

#pragma heddle
void causal_filter(int rows, int n, int taps, const short* x, const int* h, int* y) {
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++) {
      int sum = 0;
      for (int k = 0; k < taps; k++)
        if (i - k >= 0) sum += h[k] * x[r * n + i - k];
      y[r * n + i] += sum;
    }
}

#pragma heddle
void dilate(int planes, int height, int width, int radius, const uint8_t* in, uint8_t* out) {
  for (int p = 0; p < planes; p++)
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        uint8_t most = 0;
        for (int v = LARGER(y - radius, 0); v <= SMALLER(y + radius, height - 1); v++)
          for (int u = LARGER(x - radius, 0); u <= SMALLER(x + radius, width - 1); u++)
            most = LARGER(most, in[(p * height + v) * width + u]);
        out[(p * height + y) * width + x] = most;
      }
}

#pragma heddle
void halve_pairs(int height, int width, int size, const short* in, const int* taps, int* out) {
  int pitch = 2 * (2 * width + size);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int re = 0, im = 0;
      for (int dy = 0; dy < size; dy++)
        for (int dx = 0; dx < size; dx++) {
          const short* cell = in + (2 * y + dy) * pitch + 2 * (2 * x + dx);
          re += cell[0] * taps[dy] * taps[dx];
          im += cell[1] * taps[dy] - cell[0];
        }
      out[2 * (y * width + x)] = re;
      out[2 * (y * width + x) + 1] = im;
    }
}

#pragma heddle
void blur_columns(int height, int width, int size, const int* in, const int* taps, int* out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int k = -size / 2; k <= size / 2; k++)
        sum += taps[k + size / 2] * in[mirrored(y + k, height) * width + x];
      out[y * width + x] = sum;
    }
}

#pragma heddle
void star(int depth, int height, int width, int reach, const int* weight, const int* now, int* old) {
  int plane = height * width;
  for (int z = reach; z < depth - reach; z++)
    for (int y = reach; y < height - reach; y++)
      for (int x = reach; x < width - reach; x++) {
        int at = z * plane + y * width + x, bend = now[at];
        for (int r = 1; r <= reach; r++)
          bend += weight[r] * (now[at + r] + now[at - r] + now[at + r * width] - now[at - r * width] +
                               now[at + r * plane] - 2 * now[at - r * plane]);
        old[at] = bend - old[at];
      }
}

static int* filled(int cells, int seed) {
  int* array = NEW(int, cells);
  FILL(int, array, cells, -9, 10, seed);
  return array;
}

static void try_lines(int rows, int n, int taps) {
  short* x = NEW(short, rows * n);
  int *h = filled(taps, 1), *y = filled(rows * n, 2);
  FILL(short, x, rows * n, -99, 100, 3);
  causal_filter(rows, n, taps, x, h, y);
  SHOW_INT(int, "causal", y, rows * n);
  free(x), free(h), free(y);
}

static void try_images(int height, int width, int size) {
  int cells = height * width, odd = size | 1;
  uint8_t *in = NEW(uint8_t, 2 * cells), *out = NEW(uint8_t, 2 * cells);
  FILL(uint8_t, in, 2 * cells, 0, 256, 4);
  dilate(2, height, width, size / 2, in, out);
  SHOW_INT(uint8_t, "dilated", out, 2 * cells);
  int *wide = filled(cells, 5), *taps = filled(odd, 6), *result = filled(2 * cells, 7);
  int pair_cells = (2 * height + size) * 2 * (2 * width + size);
  short* pairs = NEW(short, pair_cells);
  FILL(short, pairs, pair_cells, -99, 100, 11);
  halve_pairs(height, width, size, pairs, taps, result);
  SHOW_INT(int, "halved", result, 2 * cells);
  if (size / 2 <= height) blur_columns(height, width, odd, wide, taps, result);
  SHOW_INT(int, "blurred", result, cells);
  free(in), free(out), free(wide), free(pairs), free(taps), free(result);
}

static void try_star(int depth, int height, int width, int reach) {
  int cells = depth * height * width;
  int *weight = filled(reach + 1, 8), *now = filled(cells, 9), *old = filled(cells, 10);
  star(depth, height, width, reach, weight, now, old);
  SHOW_INT(int, "star", old, cells);
  free(weight), free(now), free(old);
}

int main(void) {
  const int lines[][3] = {{1, 5, 9}, {2, 200, 0}, {3, 1000, 1}, {2, 3999, 31}, {1, 300, 128}};
  for (int s = 0; s < 5; s++) try_lines(lines[s][0], lines[s][1], lines[s][2]);
  const int images[][3] = {{1, 1, 3},   {4, 3, 7},   {15, 14, 2}, {27, 33, 3}, {30, 21, 5},
                           {21, 40, 7}, {9, 50, 0},  {37, 70, 1}, {43, 75, 9}, {13, 61, 11}};
  for (int s = 0; s < 10; s++) try_images(images[s][0], images[s][1], images[s][2]);
  const int stars[][4] = {{3, 3, 3, 1}, {23, 9, 40, 2}, {9, 14, 43, 4}, {20, 13, 14, 6}};
  for (int s = 0; s < 4; s++) try_star(stars[s][0], stars[s][1], stars[s][2], stars[s][3]);
  return 0;
}
