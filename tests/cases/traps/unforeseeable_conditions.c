// expect: parallel
// Conditions on data that the function writes guard arrays that are short, absent or read-only.
#include "check.h"

#pragma heddle
void sink(int n, int* height, const int* restrict cell, int* restrict hits) {
  for (int i = 0; i < n; i++) {
    height[i] -= 5;
    if (height[i] < 0) hits[i] += cell[i];
  }
}

#pragma heddle
void clamp(int n, int* a) {
  for (int i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}

#pragma heddle
void mark(int n, const int* in, int* out) {
  for (int i = 0; i < n; i++)
    if (in[i] > 50) out[i] = -1;
}

int main(void) {
  enum { N = 5000, LOW = 7 };
  int* height = NEW(int, N);
  int* cell = NEW(int, LOW);
  int* hits = NEW(int, LOW);
  FILL(int, height, N, 20, 90, 1);
  FILL(int, cell, LOW, 1, 9, 2);
  FILL(int, hits, LOW, 0, 3, 3);
  sink(N, height, NULL, NULL);
  for (int i = 0; i < LOW; i += 2) height[i] = 1;
  sink(N, height, cell, hits);
  SHOW_INT(int, "hits", hits, LOW);

  static const int table[] = {3, 1, 4, 1, 5};
  clamp(5, (int*)table);
  mark(N, height, height);
  SHOW_INT(int, "height", height, N);
  free(height), free(cell), free(hits);
  return 0;
}
