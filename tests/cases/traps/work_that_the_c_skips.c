// expect: parallel
// Tiles and parts reach past what the C evaluates. That must neither divide by zero nor read junk.
#include <stdbool.h>

#include "check.h"

#pragma heddle
void centre_triangle(int n, const int* a, int* c) {
  for (int j = 0; j < n; j++) {
    int sum = 0;
    for (int i = 0; i < j; i++)
      sum += a[i * 256 + j];
    for (int i = 0; i < j; i++)
      c[i * 256 + j] = a[i * 256 + j] - sum;
  }
}

#pragma heddle
void count_paths(int n, const bool* a, int* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int p = 0; p < n; p++)
        sum += a[i * n + p] & a[p * n + j];
      c[i * n + j] = sum;
    }
}

#pragma heddle
void inverse_gaps(int n, int k, const int* a, int* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      int sum = 0;
      for (int p = 0; p < k; p++)
        sum += 1000 / (a[i * k + p] - a[j * k + p]);
      c[i * n + j] = sum;
    }
}

#pragma heddle
void grouped(int n, int k, int group, const int* a, int* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 1;
      for (int p = 0; p < k; p++)
        sum += a[i / group * k + p] * a[p * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  enum { cells = 256 * 256 };
  int *a = NEW(int, cells), *c = NEW(int, cells);
  bool* edges = NEW(bool, 37 * 37);
  for (int i = 0; i < cells; i++)
    a[i] = i % 1009, c[i] = 0;
  FILL(int8_t, edges, 37 * 37, 0, 2, 1);
  centre_triangle(200, a, c);
  SHOW_INT(int, "centred", c + 150 * 256, 256);
  count_paths(37, edges, c);
  SHOW_INT(int, "paths", c, 37 * 37);
  inverse_gaps(9, 5, a, c);
  SHOW_INT(int, "gaps", c, 81);
  grouped(5, 0, 0, a, c);
  SHOW_INT(int, "empty", c, 25);
  grouped(5, 19, 2, a, c);
  SHOW_INT(int, "grouped", c, 25);
  return 0;
}
