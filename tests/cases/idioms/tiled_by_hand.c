// expect: parallel
// Loops that were blocked for a CPU's caches and registers, at sizes that end inside a tile.
#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

#pragma heddle
void blocked(int m, int n, int depth, int tile, const float* a, const float* b, float* c) {
  for (int kk = 0; kk < depth; kk += tile)
    for (int ii = 0; ii < m; ii += tile)
      for (int jj = 0; jj < n; jj += 16) {
        int last = ii + tile;
        if (last > m) last = m;
        for (int i = ii; i < last; i++)
          for (int j = jj; j < jj + 16 && j < n; j++) {
            float sum = 0;
            for (int k = kk; k < MIN(kk + tile, depth); k++) sum += a[i * depth + k] * b[k * n + j];
            c[i * n + j] += sum;
          }
      }
}

#pragma heddle
void in_registers(int m, int n, int depth, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i += 4)
    for (int j = 0; j < n; j += 2) {
      float sums[4][2] = {{0}};
      for (int k = 0; k < depth; k++)
        for (int r = 0; r < MIN(4, m - i); r++)
          for (int s = 0; s < MIN(2, n - j); s++) sums[r][s] += a[(i + r) * depth + k] * b[k * n + j + s];
      for (int r = 0; r < 4; r++)
        for (int s = 0; s < 2; s++)
          if (i + r < m && j + s < n) c[(i + r) * n + j + s] = sums[r][s];
    }
}

#pragma heddle
void turn(size_t m, size_t n, const float* from, float* to) {
  for (size_t ii = 0; ii < m; ii += 8)
    for (size_t jj = 0; jj < n; jj += 8) {
      float buffer[8][8];
      const size_t rows = MIN(8, m - ii), columns = MIN(8, n - jj);
      for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) buffer[j][i] = from[(ii + i) * n + jj + j];
      for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; i < rows; i++) to[(jj + j) * m + ii + i] = buffer[j][i];
    }
}

#pragma heddle
void smooth(int m, int n, const float* from, float* to) {
  for (int jj = 0; jj < n; jj += 32)
    for (int ii = 1; ii < m - 1; ii += 4)
      for (int i = ii; i <= MIN(ii + 3, m - 2); i++)
        for (int j = jj > 1 ? jj : 1; j < MIN(jj + 32, n - 1); j++)
          to[i * n + j] = from[i * n + j - 1] + from[i * n + j + 1] - from[(i + 1) * n + j];
}

#pragma heddle
void part_of_rows(size_t first, size_t end, long begin, long stop, long n, float* x) {
  for (size_t ii = first; ii < end; ii += 8)
    for (long jj = begin; jj < stop; jj += 8)
      for (size_t i = ii; i < MIN(ii + 8, end); i++)
        for (long j = 0; j < MIN(8, stop - jj); j++) x[i * n + jj + j] *= 2;
}

int main(void) {
  const int shapes[][4] = {{0, 3, 2, 4}, {3, 2, 0, 4}, {1, 1, 1, 1}, {16, 32, 8, 8}, {37, 45, 19, 7}};
  for (int s = 0; s < 5; s++) {
    const int m = shapes[s][0], n = shapes[s][1], depth = shapes[s][2];
    float *a = NEW(float, m * depth), *b = NEW(float, depth * n);
    float *c = NEW(float, m * n), *d = NEW(float, m * n);
    FILL(float, a, m * depth, 0, 1, 1);
    FILL(float, b, depth * n, 0, 1, 2);
    FILL(float, c, m * n, 0, 1, 3);
    blocked(m, n, depth, shapes[s][3], a, b, c);
    SHOW_F32("blocked", c, m * n);
    in_registers(m, n, depth, a, b, c);
    SHOW_F32("in_registers", c, m * n);
    turn(m, n, c, d);
    SHOW_F32("turn", d, m * n);
    smooth(m, n, c, d);
    part_of_rows(1, m, 2, n, n, d);
    SHOW_F32("smooth", d, m * n);
    free(a), free(b), free(c), free(d);
  }
  return 0;
}
