// expect: parallel
// One loop works out the subscripts that the next one follows.
#include "check.h"

#pragma heddle
void resample(int n, int cells, const float* at, const float* table, int* cell, float* out) {
  for (int i = 0; i < n; i++) cell[i] = (int)(at[i] * cells);
  for (int i = 0; i < n; i++) out[i] = table[cell[n - 1 - i]];
}

int main(void) {
  enum { n = 333, cells = 64 };
  float *at = NEW(float, n), *table = NEW(float, cells), *out = NEW(float, n);
  int* cell = NEW(int, n);
  FILL(float, at, n, 0, 0.99, 1);
  FILL(float, table, cells, -1, 1, 2);
  FILL(int, cell, n, 100000, 200000, 3);
  resample(n, cells, at, table, cell, out);
  SHOW_BITS(float, "out", out, n);
  free(at), free(table), free(out), free(cell);
  return 0;
}
