// expect: parallel
// Stores along rows whose bounds or places come from data. Each loop also gets data with which its
// rows overlap, run backwards or leave their cells, and arrays that overlap its bounds.
#include <string.h>

#include "check.h"

#pragma heddle
void scale_rows(int rows, const int* start, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    int most = 0;
    for (int k = start[r]; k < start[r + 1]; k++) most = x[k] > most ? x[k] : most;
    for (int k = start[r]; k < start[r + 1]; k++) y[k] = x[k] - most + r;
  }
}

#pragma heddle
void centre_heads(int rows, int heads, const int* start, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    const int first = start[r], last = start[r + 1];
    for (int h = 0; h < heads; h++) {
      int sum = 0;
      for (int k = first; k < last; k++) sum += y[k * heads + h] = x[k * heads + h] % 9;
      for (int k = first; k < last; k++) y[k * heads + h] -= sum;
    }
  }
}

#pragma heddle
void repeat(int rows, const int* start, const int* count, int* y) {
  for (int r = 0; r < rows; r++) {
    int* row = y + start[r];
    for (int k = 0; k < count[r]; k++) row[k] = r + k;
  }
}

#pragma heddle
void ragged(int rows, int pitch, const int* length, const int* x, int* y) {
  for (int r = 0; r < rows; r++)
    for (int t = 0; t < length[r]; t++) y[r * pitch + t] = (x[r * pitch + t] + r) % 11;
}

#pragma heddle
void ragged_and_padded(int rows, int pitch, const int* length, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    int t = 0;
    for (; t < length[r]; t++) y[r * pitch + t] = x[r * pitch + t] + 1;
    for (; t < pitch; t++) y[r * pitch + t] = -1;
  }
}

#pragma heddle
void less_one_at_label(int rows, int pitch, const int* label, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < pitch; c++) y[r * pitch + c] = 2 * x[r * pitch + c];
    y[r * pitch + label[r]] -= 1;
  }
}

#pragma heddle
void count_in_rows(int rows, int pitch, const int* label, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < pitch; c++) y[r * pitch + c] = 0;
    for (int k = 0; k < rows; k++) y[r * pitch + label[k]] += x[r + k];
  }
}

#pragma heddle
void sum_picked_rows(int rows, int width, const int* start, const int* x, int* y) {
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < width; c++) y[r * width + c] = 0;
    for (int k = start[r]; k < start[r + 1]; k++)
      for (int c = 0; c < width; c++) y[r * width + c] += x[x[k] * width + c];
  }
}

// Tiles that are cut at both ends.
#pragma heddle
void count_in_tiles(int n, const int* x, int* y) {
  for (int tile = 0; tile < (n + 15) / 16; tile++) {
    for (int c = 0; c < 9; c++) y[tile * 9 + c] = 0;
    for (int i = 16 * tile > 1 ? 16 * tile : 1; i < (16 * tile + 16 < n ? 16 * tile + 16 : n); i++)
      y[tile * 9 + x[i]]++;
  }
}

// How far it reaches shows only in the loop's test.
#pragma heddle
void follow_to_zero(int n, const int* next, int* y) {
  for (int i = 0; i < n; i++) {
    int at = i, steps = 0;
    while (next[at] > 0) at += next[at], steps++;
    y[i] = steps;
  }
}

// With `length` as `y`, each store shortens its own loop.
#pragma heddle
void count_down(int rows, const int* length, int* y) {
  for (int r = 0; r < rows; r++)
    for (int k = 0; k < length[r]; k++) y[r] -= 1;
}

int main(void) {
  enum { rows = 45, pitch = 13, cells = 4 * rows * pitch };
  int *x = NEW(int, cells), *y = NEW(int, cells), start[rows + 1], count[rows], label[rows];
  FILL(int, x, cells, 0, 9, 1);
#define TRY(call) FILL(int, y, cells, 0, 9, 2); call; SHOW_INT(int, #call, y, cells)
  for (int is_odd = 0; is_odd < 2; is_odd++) {
    start[0] = 2;
    for (int r = 0; r < rows; r++) {
      count[r] = r * 5 % (pitch + 1), label[r] = r * 3 % pitch;
      start[r + 1] = start[r] + count[r];
    }
    if (is_odd) start[20] -= 30, count[7] = pitch + 4, label[9] = pitch + 2, label[30] = -1;
    TRY(scale_rows(rows, start, x, y));
    TRY(scale_rows(rows, start, y, y));
    TRY(centre_heads(rows, 3, start, x, y));
    TRY(centre_heads(rows, 3, start, y, y));
    TRY(repeat(rows, start, count, y));
    TRY(ragged(rows, pitch, count, x, y));
    TRY(ragged(rows, pitch, count, y, y));
    TRY(ragged(rows, pitch, y, x, y));
    TRY(ragged_and_padded(rows, pitch, count, x, y));
    TRY(less_one_at_label(rows, pitch, label, x, y));
    TRY(less_one_at_label(rows, pitch, label, y, y));
    TRY(count_in_rows(rows, pitch, label, x, y + pitch));
    TRY(sum_picked_rows(rows, 35, start, x, y));
    TRY(count_in_tiles(100, x, y));
    TRY(memset(y + 90, 0, 9 * sizeof(int)); follow_to_zero(rows, y, y + (is_odd ? 3 : 200)));
    TRY(count_down(rows, count, y));
    TRY(count_down(rows, y, y));
  }
  // Enough columns in all for a thread to take several.
  enum { many = 2100, wide = 131 };
  int *starts = NEW(int, many + 1), *sums = NEW(int, many * wide);
  for (int r = 0; r <= many; r++) starts[r] = r * 2 / 3 + r % 2 * (r % 7 == 1);
  sum_picked_rows(many, wide, starts, x, sums);
  SHOW_INT(int, "sums", sums, many * wide);
  free(x), free(y), free(starts), free(sums);
  return 0;
}
