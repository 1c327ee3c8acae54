// expect: parallel
// Inner loops whose bounds come from data: empty, backward, overlapping and very long rows, lists
// with counts, a selection with ties, a scatter, and several columns.
#include <math.h>

#include "check.h"

#pragma heddle
void segment_sums(int rows, const int* first, const int* last, const int* at, const double* x,
                  double* restrict y) {
  for (int r = 0; r < rows; r++) {
    double sum = y[r];
    for (int k = first[r]; k < last[r]; k++) sum += x[at[k]];
    y[r] = sum;
  }
}

#pragma heddle
void segment_tops(int rows, const int* first, const int* last, const int* at, int* restrict where) {
  for (int r = 0; r < rows; r++) {
    int begin = first[r], end = last[r], top = -1, best = -1;
    if (r % 5 != 0)
      for (int k = begin; k < end; k++)
        if (at[k] % 7 >= top) top = at[k] % 7, best = k;
    where[r] = best;
  }
}

#pragma heddle
void near_counts(int sets, int rows, const int* count, const int* at, int* restrict near) {
  for (int s = 0; s < sets; s++)
    for (int r = 0; r < rows; r++) {
      int found = 0;
      for (int k = 0; k < count[r] % 40; k++)
        if (at[(s * rows + r) * 13 + k] < 50) found++;
      near[s * rows + r] = found;
    }
}

#pragma heddle
void push(int rows, const int* first, const int* last, const int* at, int* restrict got) {
  for (int r = 0; r < rows; r++)
    for (int k = first[r]; k < last[r]; k++) got[at[k]] += r;
}

#pragma heddle
void columns(int rows, int width, const int* first, const int* last, const int* at, const double* x,
             double* restrict y) {
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < width; c++) y[r * width + c] = 0;
    for (int k = first[r]; k < last[r]; k++)
      for (int c = 0; c < width; c++) y[r * width + c] += x[at[k] % 20 * width + c];
  }
}

int main(void) {
  enum { cells = 9000, targets = 100 };
  const int counts[] = {0, 1, 33, 300}, lengths[] = {3, 0, 8, 9, -4, 1, 17, 65, 2, 300, 5};
  int *at = NEW(int, cells), *got = NEW(int, targets);
  double* x = NEW(double, targets);
  FILL(int, at, cells, 0, targets, 1);
  for (int i = 0; i < targets; i++) x[i] = i % 9 - 4, got[i] = 0;
  for (int s = 0; s < 4; s++) {
    const int rows = counts[s];
    int *first = NEW(int, rows), *last = NEW(int, rows), *where = NEW(int, 2 * rows);
    double* y = NEW(double, 5 * rows);
    for (int r = 0; r < rows; r++) {
      first[r] = 4 + r * 37 % 500;
      last[r] = first[r] + (r % 130 == 31 ? 4096 + r / 130 * 700 : lengths[r % 11]);
      y[r] = r;
    }
    segment_sums(rows, first, last, at, x, y);
    SHOW_BITS(double, "sums", y, rows);
    segment_tops(rows, first, last, at, where);
    SHOW_INT(int, "tops", where, rows);
    near_counts(2, rows, last, at, where);
    SHOW_INT(int, "near", where, 2 * rows);
    push(rows, first, last, at, got);
    SHOW_INT(int, "got", got, targets);
    columns(rows, 5, first, last, at, x, y);
    SHOW_BITS(double, "columns", y, 5 * rows);
    free(first), free(last), free(where), free(y);
  }
  // So many rows that each warp has several.
  enum { many = 26000 };
  int *first = NEW(int, many), *last = NEW(int, many), *where = NEW(int, many);
  for (int r = 0; r < many; r++) first[r] = 4 + r % 500, last[r] = first[r] + lengths[r % 11] % 100;
  segment_tops(many, first, last, at, where);
  SHOW_INT(int, "tops", where, many);
  free(first), free(last), free(where), free(at), free(got), free(x);
  return 0;
}
