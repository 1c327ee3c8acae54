// expect: parallel
// Ties, signed zeros and NaN decide a row's extreme as in C, however many threads share the row.
#include <math.h>

#include "check.h"

#pragma heddle
void selections(int rows, int cols, const float* x, float* best, int* at) {
  for (int r = 0; r < rows; r++) {
    float first_high = -INFINITY, last_low = best[r];
    int high_at = -1, low_at = -1, last_zero = -1;
    for (int c = 0; c < cols; c++) {
      const float v = x[r * cols + c];
      if (v > first_high) first_high = v, high_at = c;
      if (v <= last_low) last_low = v, low_at = c;
      if (v == 0) last_zero = c;
    }
    best[r] = first_high * last_low;
    at[3 * r] = high_at, at[3 * r + 1] = low_at, at[3 * r + 2] = last_zero;
  }
}

#pragma heddle
void macro_rows(int rows, int cols, const float* x, float* high, float* low) {
  for (int r = 0; r < rows; r++) {
    float top = high[r], bottom = 0.0f;
    for (int c = 0; c < cols; c++) {
      top = top > x[r * cols + c] ? top : x[r * cols + c];
      bottom = bottom <= x[r * cols + c] ? bottom : x[r * cols + c];
    }
    high[r] = top, low[r] = bottom;
  }
}

#pragma heddle
void macro_columns(int rows, int cols, const float* x, float* high) {
  for (int c = 0; c < cols; c++) {
    float top = -1.0f;
    for (int r = 0; r < rows; r++)
      top = top >= x[r * cols + c] ? top : x[r * cols + c];
    high[c] = top;
  }
}

// In place, the loop cannot run again to settle a NaN.
#pragma heddle
float negate_and_top(int n, const float* x, float* y) {
  float top = -INFINITY;
  for (int i = 0; i < n; i++) {
    const float v = x[i];
    y[i] = -v - 1;
    top = top > v ? top : v;
  }
  return top;
}

static void show(const char* name, float* p, int n) {
  for (int i = 0; i < n; i++)
    if (p[i] != p[i]) p[i] = 99;
  SHOW_BITS(float, name, p, n);
}

int main(void) {
  const float values[] = {-0.0f, 0.0f, -1, -INFINITY, -2};
  const int lengths[] = {0, 3, 41, 300, 2049, 9001};
  enum { rows = 6 };
  for (int s = 0; s < 6; s++) {
    const int cols = lengths[s], cells = rows * cols;
    float* x = NEW(float, cells);
    for (int i = 0; i < cells; i++)
      x[i] = i / cols == 1 ? -INFINITY : values[(int)(5 * check_random(s, i))];
    if (cols > 0) {
      x[2 * cols] = 5, x[2 * cols + cols / 2] = NAN;
      x[4 * cols - 1] = NAN;
      x[5 * cols + 1] = 7, x[5 * cols + 2] = NAN;
    }
    float best[rows] = {0, -INFINITY, NAN, 1, -3, 0}, high[rows] = {NAN, NAN, 9, 9, -0.0f, 0}, low[rows];
    int at[3 * rows];
    selections(rows, cols, x, best, at);
    show("best", best, rows);
    SHOW_INT(int, "at", at, 3 * rows);
    macro_rows(rows, cols, x, high, low);
    show("high", high, rows);
    show("low", low, rows);
    macro_columns(cols, rows, x, high);
    show("columns", high, rows);
    float* y = NEW(float, cells);
    best[0] = negate_and_top(cells, x, y);
    best[1] = negate_and_top(cells, x, x);
    show("whole", best, 2);
    free(x), free(y);
  }
  return 0;
}
