// expect: correct
// Loops that look like those which can be restated, with arguments or details that forbid it.
#include "check.h"

#pragma heddle
void fill_grid(const int* size, int* cell) {
  for (int i = 0; i < size[0]; i++)
    for (int j = 0; j < size[1]; j++) cell[i * size[1] + j] = 3;
}

#pragma heddle
int mark_until(int n, const int* x, int* next) {
  for (int i = 0; i < n; i++) {
    if (x[i] == 7) return i;
    next[i] = i % 9;
  }
  return -1;
}

#pragma heddle
void reuse(int lines, int filled, int read, int* line, int* out) {
  for (int j = 0; j < lines; j++) {
    for (int i = 0; i < filled; i++) line[i] = i + j;
    for (int i = 0; i < read; i++) out[j * read + i] = line[i];
    for (int i = 0; i < read; i++) line[i] = -j;
  }
}

#pragma heddle
void reuse_some(int planes, int lines, int* line, int* out) {
  for (int p = 0; p < planes; p++)
    if (p % 3 != 1)
      for (int j = 0; j < lines; j++) {
        for (int i = 0; i < lines; i++) line[i] = i * p + j;
        for (int i = 0; i < lines; i++) out[p * lines + j] += line[i];
      }
}

#pragma heddle
void shift(int n, int gap, int* x) {
  for (int i = 0; i < n; i++) x[i] = x[i + gap] + 1;
}

#pragma heddle
void hash_each(int n, const unsigned* x, unsigned* y) {
  unsigned h = 1;
  for (int i = 0; i < n; i++) y[i] = h = h * 31 + x[i];
}

#pragma heddle
void add_block(int rows, int cols, int pitch, const int* from, int* to) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) to[r * pitch + c] = from[r * pitch + c] + 1;
}

int main(void) {
  enum { n = 400 };
  int a[n] = {9, 8}, b[n] = {0};
  fill_grid(a, a);
  SHOW_INT(int, "sizes that are overwritten", a, n);
  const int stop = mark_until(n - 1, a, a + 1);
  SHOW_INT(int, "stop", &stop, 1);
  reuse(9, 20, 30, a, b);
  SHOW_INT(int, "cells from the line before", b, n);
  reuse_some(5, 11, a, b);
  SHOW_INT(int, "the last plane is skipped", a, 11);
  shift(n - 3, -3, a + 3);
  hash_each(n - 1, (unsigned*)b, (unsigned*)b + 1);
  SHOW_INT(int, "new values", a, n); SHOW_INT(int, "output ahead", b, n);
  add_block(19, 11, 20, a, a + 10);
  add_block(18, 10, 20, a, a + 31);
  SHOW_INT(int, "halves that share a column", a, n);
  return 0;
}
