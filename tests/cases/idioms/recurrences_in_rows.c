// expect: parallel
// Filters and eliminations that must walk each row or column in order, forwards and backwards.
#include "check.h"

#pragma heddle
void solve(int rows, int n, int pitch, const double* rhs, double* ratio, double* x) {
  for (int r = 0; r < rows; r++) {
    ratio[r * pitch] = 0.25;
    x[r] = rhs[r * pitch];
    for (int j = 1; j < n; j++) {
      const double pivot = 4 - ratio[r * pitch + j - 1];
      ratio[r * pitch + j] = 1 / pivot;
      x[j * rows + r] = (rhs[r * pitch + j] - x[(j - 1) * rows + r]) / pivot;
    }
    for (int j = n - 2; j >= 0; j--) x[j * rows + r] -= ratio[r * pitch + j] * x[(j + 1) * rows + r];
  }
}

#pragma heddle
void filter(int rows, int n, const float* gain, const float* x, float* y, float* last) {
  for (int r = 0; r < rows; r++) {
    const float own = gain[r];
    float earlier = 0;
    for (int j = 2; j < n; j++) {
      y[r * n + j] = own * x[r * n + j] + 0.5f * y[r * n + j - 1] - 0.25f * y[r * n + j - 2] + earlier;
      earlier = x[r * n + j];
    }
    last[r] = earlier;
  }
}

// Each step reads the cell ahead before the next step overwrites it.
#pragma heddle
void mix(int planes, int n, int columns, const unsigned char* keys, unsigned* state) {
  for (int p = 0; p < planes; p++)
    for (int c = 0; c < columns; c++)
      for (int i = 0; i < n - 1; i++) {
        unsigned* cell = state + (p * n + i) * columns + c;
        *cell = (i > 0 ? cell[-columns] * 31 : 7) ^ cell[columns] ^ keys[i];
      }
}

int main(void) {
  const int shapes[][2] = {{0, 30}, {2, 3}, {1, 26}, {17, 65}, {9, 131}, {8500, 27}};
  for (int s = 0; s < 6; s++) {
    const int rows = shapes[s][0], n = shapes[s][1], cells = rows * n;
    const int shown = cells < 3000 ? cells : 3000;
    float *gain = NEW(float, rows), *last = NEW(float, rows);
    float *x = NEW(float, cells), *y = NEW(float, cells);
    FILL(float, gain, rows, 0, 1, 1);
    FILL(float, x, cells, 0, 1, 2);
    FILL(float, y, cells, 0, 1, 3);
    filter(rows, n, gain, x, y, last);
    SHOW_F32("filter", y + cells - shown, shown);
    SHOW_F32("last", last, rows);
    if (rows < 100) {
      filter(rows, n, gain, x, x, last);
      SHOW_F32("in place", x, cells);

      double *rhs = NEW(double, cells + rows), *ratio = NEW(double, cells + rows);
      double* solution = NEW(double, cells);
      FILL(double, rhs, cells + rows, 1, 2, 4);
      FILL(double, ratio, cells + rows, 1, 2, 5);
      solve(rows, n, n + 1, rhs, ratio, solution);
      SHOW_F64("ratio", ratio, cells + rows);
      SHOW_F64("solution", solution, cells);

      unsigned char* keys = NEW(unsigned char, n);
      unsigned* state = NEW(unsigned, 2 * cells);
      FILL(unsigned char, keys, n, 0, 256, 6);
      FILL(unsigned, state, 2 * cells, 0, 1e9, 7);
      mix(2, n, rows, keys, state);
      SHOW_INT(unsigned, "mix", state, 2 * cells);
      free(rhs), free(ratio), free(solution), free(keys), free(state);
    }
    free(gain), free(last), free(x), free(y);
  }
  return 0;
}
