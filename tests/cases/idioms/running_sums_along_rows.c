// expect: parallel
// Running sums along rows, at lengths that reach a shared tile, lanes, a block and the grid.
#include "check.h"

#pragma heddle
void cumulate(int rows, int cols, const float* x, int x_pitch, float* y, int y_pitch) {
  for (int r = 0; r < rows; r++) {
    float sum = r;
    for (int c = 0; c < cols; c++) y[r * y_pitch + c] = sum += x[r * x_pitch + c];
  }
}

#pragma heddle
void in_memory(int rows, int cols, int* x) {
  for (int r = 0; r < rows; r++)
    for (int c = 1; c < cols; c++) x[r * cols + c] += x[r * cols + c - 1];
}

#pragma heddle
void distribution(int rows, int cols, const float* x, float* below, float* sums) {
  for (int r = 0; r < rows; r++) {
    float least = 9;
    for (int c = 0; c < cols; c++)
      if (x[r * cols + c] < least) least = x[r * cols + c];
    float sum = sums[r];
    for (int c = 0; c < cols; c++) {
      below[r * cols + c] = sum;
      sum += x[r * cols + c] - least + 1;
    }
    for (int c = 0; c < cols; c++) below[r * cols + c] /= sum;
    sums[r] = sum;
  }
}

#pragma heddle
void triangle(int rows, int cols, const int* x, long* y) {
  for (int r = 0; r < rows; r++) {
    long sum = 0;
    for (int c = r; c < cols; c++) {
      sum -= x[r * cols + c];
      if (sum % 3 == 0) y[r * cols + c] = sum;
    }
  }
}

// Whole numbers keep every sum exact, whatever its order.
#define FILL_WHOLE(p, n, seed) \
  for (long i = 0; i < (n); i++) (p)[i] = (int)(6 * check_random(seed, i))

#define SHOW_DIGEST(name, p, n)                                           \
  do {                                                                    \
    double digest = 0;                                                    \
    for (long i = 0; i < (n); i++) digest += (p)[i] * check_random(9, i); \
    SHOW_BITS(double, name, &digest, 1);                                  \
  } while (0)

int main(void) {
  const int shapes[][2] = {{3, 0}, {2, -5}, {1, 1}, {700, 3}, {37, 41}, {9, 255}, {3, 1030}, {2, 20483}};
  for (int s = 0; s < 8; s++) {
    const int rows = shapes[s][0], cols = shapes[s][1], wide = cols > 0 ? cols : 0;
    const long cells = (long)rows * wide, padded = wide ? cells + 3 * (rows - 1) : 0;
    float *x = NEW(float, cells), *y = NEW(float, padded), *sums = NEW(float, rows);
    int* counts = NEW(int, cells);
    long* picked = NEW(long, cells);
    FILL_WHOLE(x, cells, 1);
    FILL_WHOLE(y, padded, 2);
    FILL_WHOLE(sums, rows, 3);
    FILL_WHOLE(counts, cells, 4);
    FILL_WHOLE(picked, cells, 5);

    cumulate(rows, cols, x, wide, y, wide + 3);
    SHOW_DIGEST("apart", y, padded);
    distribution(rows, cols, x, y, sums);
    SHOW_DIGEST("below", y, padded);
    SHOW_BITS(float, "sums", sums, rows);
    cumulate(rows, cols, x, wide, x, wide);
    SHOW_DIGEST("in place", x, cells);
    triangle(rows, cols, counts, picked);
    SHOW_DIGEST("picked", picked, cells);
    in_memory(rows, cols, counts);
    SHOW_DIGEST("in memory", counts, cells);
    free(x), free(y), free(sums), free(counts), free(picked);
  }
  return 0;
}
