// expect: correct
// The loops overwrite wild subscripts before they read them. No test of overlap may follow those.
#include "check.h"

enum { n = 64, wild = 100000000 };

#pragma heddle
void hops(int count, const int* next, int* y) {
  for (int i = 0; i < count; i++) {
    int at = i, steps = 0;
    while (next[at] > 0) at += next[at], steps++;
    y[i] = -steps;
  }
}

#pragma heddle
void ragged(int count, int pitch, const int* id, const int* length, int* y) {
  for (int r = 0; r < count; r++)
    for (int t = 0; t < length[id[r * pitch]]; t++) y[r * pitch + t] = 1;
}

#pragma heddle
void chain(int count, const int* a, const int* b, const int* c, const int* x, int* y) {
  for (int i = 0; i < count; i++) y[i] = x[c[b[a[i]]]];
}

#pragma heddle
void scatter(int count, const int* id, const int* place, int* y) {
  for (int i = 0; i < count; i++) y[place[id[i]]] += i + 1 - wild;
}

static void spoil(int* cells) {
  for (int i = 0; i < n + 4; i++) cells[i] = i ? wild : 0;
}

int main(void) {
  int *cells = NEW(int, n + 4), *same = NEW(int, n), *ones = NEW(int, n);
  for (int i = 0; i < n; i++) same[i] = i, ones[i] = 1;
  spoil(cells);
  hops(n, cells, cells + 1);
  SHOW_INT(int, "hops", cells, n + 4);
  spoil(cells);
  ragged(n / 4, 4, cells, ones, cells + 4);
  SHOW_INT(int, "ragged", cells, n + 4);
  spoil(cells);
  chain(n, same, cells, same, ones, cells + 1);
  SHOW_INT(int, "chain", cells, n + 4);
  spoil(cells);
  scatter(n, cells, same, cells + 1);
  SHOW_INT(int, "scatter", cells, n + 4);
  free(cells), free(same), free(ones);
  return 0;
}
