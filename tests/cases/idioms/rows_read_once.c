// expect: parallel
// Maxima with their sums of exponentials, rows whose results are summed, and scans with results.
#include <math.h>

#include "check.h"

#pragma heddle
void log_sum_exp(int rows, int cols, const float* x, float* sums) {
  for (int r = 0; r < rows; r++) {
    float top = -INFINITY, sum = 0;
    for (int c = 0; c < cols; c++) top = top > x[r * cols + c] ? top : x[r * cols + c];
    for (int c = 0; c < cols; c++) sum += expf(x[r * cols + c] - top);
    sums[r] = sum;
  }
}

#pragma heddle
void losses(int rows, int cols, const float* x, const int* label, double* loss, int* hits) {
  for (int r = 0; r < rows; r++) {
    const float* row = x + r * cols;
    float top = row[0], sum = 0;
    int best = 0;
    for (int c = 1; c < cols; c++)
      if (row[c] > top) top = row[c], best = c;
    for (const float* p = row; p < row + cols; p++) sum += expf(*p - top);
    if (label[r] >= 0) *loss += roundf(logf(sum));
    if (best % 3 == label[r]) ++*hits;
  }
}

#pragma heddle
void drawdown(int rows, int cols, const float* x, float* worst, float* area) {
  for (int r = 0; r < rows; r++) {
    float top = 0, deepest = 0, sum = 0;
    for (int c = 0; c < cols; c++) {
      if (x[r * cols + c] > top) top = x[r * cols + c];
      if (top - x[r * cols + c] > deepest) deepest = top - x[r * cols + c];
      sum += (int)top * 0.5f;
    }
    worst[r] = deepest;
    area[r] = sum;
  }
}

#pragma heddle
void centre_columns(int rows, int cols, const int* x, int* y) {
  for (int c = 0; c < cols; c++) {
    int sum = 0;
    for (int r = 0; r < rows; r++) sum += x[r * cols + c];
    for (int r = 0; r < rows; r++) y[r * cols + c] = x[r * cols + c] - sum / rows;
  }
}

int main(void) {
  const int shapes[][2] = {{7, 0}, {300, 1}, {200, 7}, {9, 100}, {7, 1025}, {7, 2500}, {7, 33001}};
  for (int s = 0; s < 7; s++) {
    const int rows = shapes[s][0], cols = shapes[s][1], cells = rows * cols;
    float *x = NEW(float, cells), *a = NEW(float, rows), *b = NEW(float, rows);
    int* label = NEW(int, rows);
    FILL(float, x, cells, -9, 9, s);
    FILL(int, label, rows, -2, 3, s);
    drawdown(rows, cols, x, a, b);
    SHOW_BITS(float, "worst", a, rows);
    SHOW_BITS(float, "area", b, rows);
    if (cols > 0) {
      double loss = 1;
      int hits = 2;
      losses(rows, cols, x, label, &loss, &hits);
      SHOW_BITS(double, "loss", &loss, 1);
      SHOW_INT(int, "hits", &hits, 1);

      // Nothing but -inf, mostly that, the lowest float, far too large, infinite, and NaN.
      for (int c = 0; c < cols; c++) {
        x[c] = -INFINITY;
        if (c < cols - 1) x[cols + c] = -INFINITY;
        x[2 * cols + c] = -0x1.fffffep127f;
        x[3 * cols + c] *= 1e30f;
      }
      x[4 * cols + cols / 2] = INFINITY;
      x[5 * cols + cols / 2] = NAN;
    }
    log_sum_exp(rows, cols, x, a);
    SHOW_F32("sums", a, 7);
    free(x), free(a), free(b), free(label);
  }
  int *x = NEW(int, 900), *y = NEW(int, 900);
  FILL(int, x, 900, -99, 99, 8);
  centre_columns(300, 3, x, y);
  SHOW_INT(int, "centred", y, 900);
  free(x), free(y);
  return 0;
}
