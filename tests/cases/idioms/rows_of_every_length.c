// expect: parallel
// Several passes over each row, at lengths that reach a shared tile, lanes, a block and the grid.
#include <math.h>

#include "check.h"

#pragma heddle
void softmax(int rows, int cols, const float* x, int x_pitch, float* y, int y_pitch) {
  for (int r = 0; r < rows; r++) {
    float peak = -INFINITY, total = 0;
    for (int c = 0; c < cols; c++)
      if (x[r * x_pitch + c] > peak) peak = x[r * x_pitch + c];
    for (int c = 0; c < cols; c++) {
      y[r * y_pitch + c] = exp2f(x[r * x_pitch + c] - peak);
      total += y[r * y_pitch + c];
    }
    for (int c = 0; c < cols; c++)
      y[r * y_pitch + c] /= total;
  }
}

#pragma heddle
void centre(int rows, int cols, double* x, const short* gain, double* sums, long* odd) {
  for (int r = 0; r < rows; r++) {
    const double before = sums[r];
    sums[r] = 0;
    for (int c = 1; c < cols; c++)
      sums[r] += x[r * cols + c];
    int count = 0;
    for (int c = 1; c < cols; c++) {
      x[r * cols + c] = (x[r * cols + c] - sums[r]) * gain[c] + before;
      count += gain[c] & 1;
    }
    odd[r] = count;
  }
}

#pragma heddle
void byte_totals(int rows, int cols, const uint8_t* x, unsigned* sums, uint8_t* parity) {
  for (int r = 0; r < rows; r++) {
    unsigned sum = 7;
    uint8_t bits = 0;
    for (int c = 0; c < cols; c++) {
      sum += x[r * cols + c];
      bits ^= x[r * cols + c];
    }
    sums[r] = sum;
    parity[r] = bits;
  }
}

// Whole numbers keep every sum exact, whatever its order.
#define FILL_WHOLE(T, p, n, seed) \
  for (long i = 0; i < (n); i++) (p)[i] = (T)(int)(6 * check_random(seed, i))

#define SHOW_DIGEST(name, p, n)                                        \
  do {                                                                 \
    double digest = 0;                                                 \
    for (long i = 0; i < (n); i++) digest += (p)[i] * check_random(9, i); \
    SHOW_BITS(double, name, &digest, 1);                               \
  } while (0)

int main(void) {
  const int shapes[][2] = {{3, 0},   {2, -5},  {1, 1},    {700, 3},  {61, 40},   {37, 41},
                           {9, 255}, {3, 257}, {2, 2049}, {2, 8193}, {1, 51200}, {2, 51203}};
  for (int s = 0; s < 12; s++) {
    const int rows = shapes[s][0], cols = shapes[s][1], wide = cols > 0 ? cols : 0;
    const long cells = (long)rows * wide, padded = wide ? cells + 3 * (rows - 1) : 0;
    float *x = NEW(float, cells), *y = NEW(float, padded);
    FILL_WHOLE(float, x, cells, 1);
    FILL_WHOLE(float, y, padded, 2);
    softmax(rows, cols, x, wide, y, wide + 3);
    SHOW_DIGEST("apart", y, padded);
    softmax(rows, cols, x, wide, x, wide);
    SHOW_DIGEST("in place", x, cells);

    double *table = NEW(double, cells), *sums = NEW(double, rows);
    short* gain = NEW(short, wide);
    long* odd = NEW(long, rows);
    FILL_WHOLE(double, table, cells, 3);
    FILL_WHOLE(double, sums, rows, 4);
    FILL_WHOLE(short, gain, wide, 5);
    centre(rows, cols, table, gain, sums, odd);
    SHOW_DIGEST("table", table, cells);
    SHOW_BITS(double, "sums", sums, rows);
    SHOW_INT(long, "odd", odd, rows);

    uint8_t *bytes = NEW(uint8_t, cells), *parity = NEW(uint8_t, rows);
    unsigned* totals = NEW(unsigned, rows);
    FILL(uint8_t, bytes, cells, 0, 256, 6);
    byte_totals(rows, cols, bytes, totals, parity);
    SHOW_INT(unsigned, "totals", totals, rows);
    SHOW_INT(uint8_t, "parity", parity, rows);
    free(x), free(y), free(table), free(sums), free(gain), free(odd);
    free(bytes), free(parity), free(totals);
  }
  return 0;
}
