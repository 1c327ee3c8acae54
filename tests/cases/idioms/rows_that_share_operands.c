// expect: parallel
// Products with blocks of bytes and nibbles, and loops over all pairs. The sizes leave the last
// group of rows short, and some calls are misaligned. Whole values keep most sums exact.
#include <math.h>
#include <stdint.h>

#include "check.h"

typedef struct {
  int16_t scale;
  int8_t cells[32];
} Block;

#pragma heddle
void structs(int rows, int blocks, const Block* w, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    y[r] = 0;
    for (int b = 0; b < blocks; b++) {
      float part = 0;
      for (int i = 0; i < 32; i++) part += w[r * blocks + b].cells[i] * x[b * 32 + i];
      y[r] += part * (w[r * blocks + b].scale % 3);
    }
  }
}

#pragma heddle
void nibbles(int rows, int cols, int group, const uint8_t* w, const float* scale, const float* x,
             float* y) {
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    for (int c = 0; c < cols; c++) {
      const uint8_t pair = w[(r * cols + c) / 2];
      sum += ((c & 1 ? pair >> 4 : pair & 15) - 8) * scale[c / group] * x[c];
    }
    y[r] = sum;
  }
}

#pragma heddle
void groups(int rows, int cols, int group, const int8_t* w, const int8_t* x, const float* scale,
            float* y) {
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    int whole = 0;
    for (int j = 0; j <= cols - group; j += group) {
      for (int k = 0; k < group; k++) whole += x[j + k] * w[r * cols + j + k];
      sum += whole * scale[j / group];
      whole = 0;
    }
    y[r] = sum;
  }
}

#pragma heddle
void bytes(int rows, int cols, const uint8_t* w, const float* x, float* y) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) y[r] += w[r * cols + c] * x[c];
}

#pragma heddle
void nearest(int n, int m, const float* p, int* which) {
  for (int i = 0; i < n; i++) {
    float best = 1e9f;
    int at = -1;
    for (int j = 0; j < m; j++) {
      if (j == i) continue;
      float distance = 0;
      for (int k = 0; k < 2; k++) distance += (p[2 * i + k] - p[2 * j + k]) * (p[2 * i + k] - p[2 * j + k]);
      if (distance < best) best = distance, at = j;
    }
    which[i] = at;
  }
}

#pragma heddle
void potential(int n, int m, const float* p, float* v) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++) {
      const float distance = sqrtf((p[i] - p[j]) * (p[i] - p[j]) + 1);
      sum += 1 / distance;
    }
    v[i] = sum;
  }
}

int main(void) {
  enum { rows = 531, points = 2115, most = 2 * points };
  float *x = NEW(float, most + 1), *y = NEW(float, points);
  int* which = NEW(int, most);
  for (int i = 0; i <= most; i++) x[i] = (int)(check_random(1, i) * 9) - 4;
  const int widths[] = {256, 288, 64, 40}, sizes[] = {32, 32, 64, 8};
  for (int s = 0; s < 4; s++) {
    const int cols = widths[s], shift = s == 2, blocks = s < 3 ? 33 + s : 0;
    int8_t* w = NEW(int8_t, rows * cols + shift);
    Block* packed = NEW(Block, rows * blocks);
    FILL(int8_t, w, rows * cols + shift, -128, 128, s);
    FILL(int8_t, ((int8_t*)packed), rows * blocks * (int)sizeof(Block), -128, 128, s);
    structs(rows, blocks, packed, x + shift, y);
    SHOW_BITS(float, "structs", y, rows);
    nibbles(rows, cols, sizes[s], (uint8_t*)w + shift, x, x, y);
    SHOW_BITS(float, "nibbles", y, rows);
    groups(rows, cols, sizes[s], w + shift, w, x, y);
    SHOW_BITS(float, "groups", y, rows);
    bytes(rows, cols, (uint8_t*)w + shift, x, y);
    SHOW_BITS(float, "bytes", y, rows);
    free(w), free(packed);
  }
  for (int shift = 0; shift < 2; shift++) {
    nearest(points, 131 - 60 * shift, x + shift, which);
    SHOW_INT(int, "nearest", which, points);
  }
  potential(points, 70, x, y);
  SHOW_F32("potential", y, points);
  free(x), free(y), free(which);
  return 0;
}
