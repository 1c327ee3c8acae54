// expect: parallel
// Structs, small matrices and short rows: whole, partly and conditionally stored, at any alignment.
#include <math.h>
#include <string.h>

#include "check.h"

typedef struct { float x, y, z; int id; double weight; uint8_t flag; int16_t level; } Body;
typedef struct { int16_t scale; uint8_t nibbles[16]; } Block;

#pragma heddle
void advance(int n, const Body* in, Body* out) {
  for (int i = 0; i < n; i++) {
    out[i].x = in[i].x + in[i].y * in[i].z;
    out[i].weight = in[i].weight * in[i].level;
    if (in[i].id & 1) out[i].flag = in[i].flag;
  }
}

#pragma heddle
void bounce(int n, Body* b) {
  for (int i = 0; i < n; i++) {
    b[i].x += b[i].level;
    if (b[i].x < 0) continue;
    b[i].weight = b[i].flag - b[i].weight;
  }
}

#pragma heddle
void unpack(int n, const Block* blocks, float* y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 16; j++) {
      y[i * 32 + j] = ((blocks[i].nibbles[j] & 15) - 8) * blocks[i].scale;
      y[i * 32 + j + 16] = ((blocks[i].nibbles[j] >> 4) - 8) * blocks[i].scale;
    }
}

#pragma heddle
void pack(int n, const float* x, int8_t* q) {
  for (int i = 0; i < n; i++) {
    float low = x[32 * i];
    for (int j = 1; j < 32; j++) low = fminf(low, x[32 * i + j]);
    for (int j = 0; j < 32; j++) q[32 * i + j] = (int8_t)(x[32 * i + j] - low);
  }
}

#pragma heddle
void products(int n, const float a[][4][4], const float b[][4][4], float c[][4][4]) {
  for (int s = 0; s < n; s++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        c[s][i][j] = 0;
        for (int k = 0; k < 4; k++) c[s][i][j] += a[s][i][k] * b[s][k][j];
      }
}

// Only the lower triangles are stored.
#pragma heddle
void eliminate(int n, int order, float* m) {
  for (int s = 0; s < n; s++)
    for (int j = 0; j < order; j++) {
      float* a = m + s * order * order;
      a[j * order + j] += 1;
      for (int i = j + 1; i < order; i++) a[i * order + j] -= a[j * order + j] + a[j * order + i];
    }
}

// It may run in place, where each cell sees the one that was stored before it.
#pragma heddle
void chain(int n, int length, int pitch, const int8_t* x, int8_t* y) {
  for (int r = 0; r < n; r++) {
    int first = x[r * pitch];
    for (int j = 1; j < length; j++) y[r * pitch + j] = (int8_t)((x[r * pitch + j - 1] ^ first) / 2);
  }
}

#pragma heddle
void mirror(int h, int w, const int8_t* in, int8_t* out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++) out[(y * w + x) * 3 + c] = in[(y * w + w - 1 - x) * 3 + c];
}

int main(void) {
  const int counts[] = {0, 1, 77, 130, 300};
  for (int t = 0; t < 5; t++) {
    const int n = counts[t], shift = t % 2 * t, order = t + 1, length = 5 * t + 1;
    Body *in = NEW(Body, n), *out = NEW(Body, n);
    Block* blocks = NEW(Block, n);
    float *x = NEW(float, 32 * n + shift), *y = NEW(float, 32 * n + shift);
    int8_t *p = NEW(int8_t, 32 * n + shift), *q = NEW(int8_t, 32 * n + shift);
    FILL(int8_t, p, 32 * n + shift, -60, 60, 1);
    FILL(int8_t, q, 32 * n + shift, -60, 60, 2);
    memset(in, 0, n * sizeof *in), memset(out, 1, n * sizeof *out);
    memcpy(blocks, p, n * sizeof *blocks);
    for (int i = 0; i < 32 * n + shift; i++) x[i] = p[i], y[i] = 0;
    for (int i = 0; i < n; i++) {
      in[i].x = x[i], in[i].y = 2, in[i].z = i, in[i].id = i / 3, in[i].weight = q[i];
      in[i].flag = (uint8_t)i, in[i].level = q[i + 1];
    }
    advance(n, in, out), bounce(n, in);
    SHOW_INT(uint8_t, "advanced", (uint8_t*)out, n * (int)sizeof *out);
    SHOW_INT(uint8_t, "bounced", (uint8_t*)in, n * (int)sizeof *in);
    unpack(n, blocks, y + shift);
    SHOW_BITS(float, "unpacked", y, 32 * n + shift);
    pack(n, x + shift, q + shift);
    SHOW_INT(int8_t, "packed", q, 32 * n + shift);
    products(n, (void*)(x + shift), (void*)(x + 16 * n), (void*)(y + 16 * n + shift));
    eliminate(n, order, x + shift + (32 - order * order) * n);
    SHOW_BITS(float, "products", y, 32 * n + shift);
    SHOW_BITS(float, "eliminated", x, 32 * n + shift);
    chain(n, length, length, p + shift, q), chain(n, length, 31, p, q + shift);
    chain(n, length, length + 2, p, p);
    mirror(2, 5 * n, p + shift, q + 2 * n + shift);
    SHOW_INT(int8_t, "chained", p, 32 * n + shift);
    SHOW_INT(int8_t, "mirrored", q, 32 * n + shift);
    free(in), free(out), free(blocks), free(x), free(y), free(p), free(q);
  }
  return 0;
}
