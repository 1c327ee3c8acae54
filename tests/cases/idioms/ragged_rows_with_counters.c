// expect: parallel
// A counter that outlives its row's loop, and one that runs through two loops.
#include "check.h"

#pragma heddle
void terminated(int n, int pitch, const int* length, int* y, int* counts) {
  for (int r = 0; r < n; r++) {
    int k;
    for (k = 0; k < length[r]; k++) y[r * pitch + k] = r;
    counts[r] = k;
  }
}

#pragma heddle
void repeated(int n, int pitch, const int* length, int* y) {
  for (int r = 0; r < n; r++) {
    int c = 0;
    for (int k = 0; k < 3; k++)
      for (int j = 0; j < length[r]; j++) y[r * pitch + c++] = r + k;
  }
}

int main(void) {
  enum { n = 300, pitch = 16 };
  int *length = NEW(int, n), *y = NEW(int, n * pitch), *counts = NEW(int, n);
  for (int r = 0; r < n; r++) length[r] = r % 7 - 1;
  for (int i = 0; i < n * pitch; i++) y[i] = -1;
  terminated(n, pitch, length, y, counts);
  SHOW_INT(int, "y", y, n * pitch);
  SHOW_INT(int, "counts", counts, n);
  repeated(n, pitch, length, y);
  SHOW_INT(int, "y", y, n * pitch);
  free(length), free(y), free(counts);
  return 0;
}
