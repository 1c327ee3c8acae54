// expect: parallel
// Reductions down columns, over two axes that do not merge, along ragged rows, and of row results.
#include "check.h"

#pragma heddle
void centre_columns(int rows, int cols, const int* x, int* y, int* top_at) {
  for (int c = 0; c < cols; c++) {
    int sum = 0, top = -1, at = -1;
    for (int r = 0; r < rows; r++)
      sum += x[r * cols + c];
    for (int r = 0; r < rows; r++)
      if (x[r * cols + c] > top) top = x[r * cols + c], at = r;
    top_at[c] = at;
    for (int r = 0; r < rows; r++)
      y[r * cols + c] = x[r * cols + c] * top - sum;
  }
}

#pragma heddle
void channel_sums(int batch, int channels, int area, const int* x, long* sums) {
  for (int ch = 0; ch < channels; ch++) {
    long sum = ch;
    for (int n = 0; n < batch; n++)
      for (int p = 0; p < area; p++)
        sum += x[(n * channels + ch) * area + p];
    sums[ch] = sum;
  }
}

#pragma heddle
void lower_rows(int planes, int rows, int cols, const int* x, int* sums) {
  for (int p = 0; p < planes; p++)
    for (int r = 0; r <= p && r < rows; r++) {
      int sum = 0;
      for (int c = r; c < cols; c++)
        sum += x[r * cols + c] * p;
      sums[p * rows + r] = sum;
    }
}

#pragma heddle
long squared_row_sums(int rows, int cols, const int* x) {
  long total = 0;
  for (int r = 0; r < rows; r++) {
    long sum = 0;
    for (int c = 0; c < cols; c++)
      sum += x[r * cols + c];
    total += sum * sum;
  }
  return total;
}

#pragma heddle
void window_peak(int rows, int cols, const int* x, int* peak) {
  for (int r = 0; r < rows; r++)
    for (int c = 1; c < cols - 1; c++)
      if (x[r * cols + c] >= peak[0]) peak[0] = x[r * cols + c], peak[1] = r, peak[2] = c;
}

// Every thread of a row reads what others have stored, round after round.
#pragma heddle
void smooth_rows(int rows, int cols, int rounds, int* x, int* spare) {
  for (int r = 0; r < rows; r++)
    for (int round = 0; round < rounds; round++) {
      int sum = 0;
      for (int c = 0; c < cols; c++) {
        spare[r * cols + c] = x[r * cols + c] & 255;
        sum += x[r * cols + c] & 1;
      }
      if (cols > 0) spare[r * cols] += sum;
      for (int c = 0; c < cols; c++)
        x[r * cols + c] = spare[r * cols + cols - 1 - c] + spare[r * cols];
    }
}

static void show_digest(const char* name, const int* p, long n) {
  uint32_t digest = 0;
  for (long i = 0; i < n; i++)
    digest = digest * 31 + (uint32_t)p[i];
  SHOW_INT(uint32_t, name, &digest, 1);
}

int main(void) {
  const int shapes[][2] = {{0, 3}, {3, 0}, {1, 1}, {129, 3}, {9001, 2}, {131, 67}, {6, 1031}, {3, 20011}};
  for (int s = 0; s < 8; s++) {
    const int rows = shapes[s][0], cols = shapes[s][1], cells = rows * cols;
    int *x = NEW(int, cells), *y = NEW(int, cells), *at = NEW(int, cols), *sums = NEW(int, 4 * rows);
    FILL(int, x, cells, 0, 50, 1);
    FILL(int, sums, 4 * rows, 0, 9, 2);
    centre_columns(rows, cols, x, y, at);
    show_digest("centred", y, cells);
    show_digest("top_at", at, cols);
    long totals[3];
    channel_sums(rows / 3, 3, cols, x, totals);
    SHOW_INT(long, "channels", totals, 3);
    lower_rows(4, rows, cols, x, sums);
    show_digest("lower", sums, 4 * rows);
    totals[0] = squared_row_sums(rows, cols, x);
    SHOW_INT(long, "squared", totals, 1);
    int peak[3] = {49, -1, -1};
    window_peak(rows, cols, x, peak);
    SHOW_INT(int, "peak", peak, 3);
    smooth_rows(rows < 200 ? rows : 200, cols, 3, x, y);
    show_digest("smooth", x, cells);
    free(x), free(y), free(at), free(sums);
  }
  return 0;
}
