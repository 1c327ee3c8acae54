// expect: parallel
// Regrouping may not change who wins a tie, let a NaN win, lose a zero's sign, overflow a sum, or touch a cell that the C leaves alone.
#include <limits.h>
#include <math.h>

#include "check.h"

#pragma heddle
void selections(int n, const float* x, float* best, int* where) {
  float first_top = x[0], last_low = INFINITY;
  int first_at = -1, last_at = -1, last_negative = -1;
  for (int i = 1; i < n; i++) {
    if (x[i] > first_top) {
      first_at = i;
      first_top = x[i];
    }
    if (i % 3 != 0 && last_low >= x[i]) {
      last_low = x[i];
      last_at = i;
    }
    if (x[i] < 0) last_negative = i;
  }
  best[0] = first_top;
  best[1] = last_low;
  where[0] = first_at;
  where[1] = last_at;
  where[2] = last_negative;
}

#pragma heddle
void folds(int rows, int cols, const int* x, int* totals, short* narrow, int* maybe) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) {
      int v = x[r * cols + c];
      totals[0] = totals[0] + (c % 2 ? -INT_MAX / 2 : INT_MAX / 2) - v;
      totals[1] ^= v;
      totals[2] &= v | 0x70;
      *narrow += v;
      if (maybe) *maybe += 1;
    }
}

#pragma heddle
void sum_of_zeros(int n, const float* x, float* sum) {
  for (int i = 0; i < n; i++)
    *sum += x[i];
}

int main(void) {
  const int sizes[] = {1, 2, 255, 257, 1500};
  for (int s = 0; s < 5; s++) {
    int n = sizes[s], where[3];
    float *x = NEW(float, n), best[2];
    for (int mode = 0; mode < 3; mode++) {
      for (int i = 0; i < n; i++) {
        int pick = (int)(check_random(s + mode, i) * 5);
        x[i] = pick == 0 ? NAN : pick == 1 ? -0.0f : pick == 2 ? 0.0f : (mode - 1) * (float)pick;
      }
      selections(n, x, best, where);
      SHOW_BITS(float, "best", best, 2);
      SHOW_INT(int, "where", where, 3);
    }
    for (int i = 0; i < n; i++)
      x[i] = -0.0f;
    for (int last = 0; last < 2; last++) {
      float sum = -0.0f;
      x[n - 1] = last ? 0.0f : -0.0f;
      sum_of_zeros(n, x, &sum);
      SHOW_BITS(float, "zero", &sum, 1);
    }
    int *cells = NEW(int, 6 * n), totals[3] = {5, 6, -1}, count = 0;
    short narrow = 3;
    FILL(int, cells, 6 * n, 0, 1000, s);
    folds(n, 6, cells, totals, &narrow, s % 2 ? &count : NULL);
    SHOW_INT(int, "totals", totals, 3);
    SHOW_INT(short, "narrow", &narrow, 1);
    SHOW_INT(int, "count", &count, 1);
    free(x), free(cells);
  }
  return 0;
}
