// expect: parallel
// In place, a later pass must see what an earlier one stored, though apart it may keep the row.
#include "check.h"

#pragma heddle
void reads_after_store(int rows, int cols, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    int sum = 0;
    for (int c = 0; c < cols; c++) {
      y[r * cols + c] = x[r * cols + c] + 1;
      sum += y[r * cols + c];
    }
    for (int c = 0; c < cols; c++)
      y[r * cols + c] = x[r * cols + c] * 2 + sum;
  }
}

#pragma heddle
void reads_a_neighbour(int rows, int cols, const int* x, int* y, int* sums) {
  for (int r = 0; r < rows; r++) {
    int sum = 0;
    for (int c = 1; c < cols; c++) {
      sum += x[r * cols + c - 1];
      y[r * cols + c] = (x[r * cols + c - 1] + c) & 63;
    }
    sums[r] = sum;
  }
}

#pragma heddle
void sums_into_first_row(int rows, int cols, const int* x, int* sums) {
  for (int c = 0; c < cols; c++) {
    int sum = 0;
    for (int r = 0; r < rows; r++)
      sum += x[r * cols + c] & 255;
    sums[c] = sum;
  }
}

#pragma heddle
void keeps_a_local_row(int rows, int cols, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    int low[100], sum = 0;
    for (int c = 0; c < cols; c++) {
      const int cell = x[r * cols + c];
      low[c] = cell & 15;
      sum += low[c];
    }
    for (int c = 0; c < cols; c++)
      y[r * cols + c] = sum;
    for (int c = 0; c < cols; c++)
      y[r * cols + c] += low[c];
  }
}

#pragma heddle
void clears_what_it_tests(int rows, int cols, const int* x, int* y, int* sums) {
  for (int r = 0; r < rows; r++) {
    if (x[r] >= 0) {
      for (int c = 0; c < cols; c++)
        sums[r] += c & 3;
      y[r] = -1;
    }
  }
}

int main(void) {
  const int lengths[] = {5, 100, 9001};
  for (int s = 0; s < 3; s++) {
    const int rows = 3, cols = lengths[s], cells = rows * cols;
    int *x = NEW(int, cells), *y = NEW(int, cells), sums[3];
    FILL(int, x, cells, 0, 50, 1);
    for (int in_place = 0; in_place < 2; in_place++) {
      int* out = in_place ? x : y;
      reads_after_store(rows, cols, x, out);
      SHOW_INT(int, "after", out + cells - 5, 5);
      reads_a_neighbour(rows, cols, x, out, sums);
      SHOW_INT(int, "sums", sums, 3);
      keeps_a_local_row(rows, cols < 100 ? cols : 100, x, out);
      SHOW_INT(int, "local", out, 15);
      sums_into_first_row(cols, rows, x, out);
      SHOW_INT(int, "first", out, 5);
      clears_what_it_tests(rows, cols, x, out, sums);
      SHOW_INT(int, "tested", sums, 3);
    }
    free(x), free(y);
  }
  return 0;
}
