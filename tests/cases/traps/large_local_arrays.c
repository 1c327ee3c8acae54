// expect: parallel
// A thread's local arrays are too large together for local memory, so they lie in scratch.
#include "check.h"

enum { CELLS = 8192 };

#pragma heddle
void three_tables(int n, const int* x, int* y) {
  for (int i = 0; i < n; i++) {
    int a[CELLS], b[CELLS], c[CELLS];
    const int at = x[i] & (CELLS - 1);
    a[at] = i, b[CELLS - 1 - at] = x[i], c[at / 2] = 7;
    for (int k = 0; k < 3; k++) a[at] += b[CELLS - 1 - at] * k + c[at / 2];
    y[i] = a[x[i] % CELLS];
  }
}

struct Entry {
  float weight;
  int next;
};

// Each type of field has an array of its own.
#pragma heddle
void chains(int rows, int n, const int* x, float* y) {
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++) {
      struct Entry entries[CELLS / 2];
      for (int k = 0; k < 8; k++) entries[k * 500] = (struct Entry){r + k, (x[i] + k) % 8 * 500};
      y[r * n + i] = entries[entries[entries[0].next].next].weight;
    }
}

#pragma heddle
void steps(int times, int n, int* restrict x, int* restrict y) {
  for (int t = 0; t < times; t++) {
    for (int i = 0; i < n; i++) {
      int a[CELLS], b[CELLS];
      a[x[i] & 255] = x[n - 1 - i], b[x[i] & 127] = t;
      y[i] = a[x[i] % 256] + b[x[i] % 128];
    }
    for (int i = 0; i < n; i++) x[i] = y[i];
  }
}

int main(void) {
  enum { N = 11000 };  // More threads than a slice has.
  int *x = NEW(int, N), *y = NEW(int, N);
  float* z = NEW(float, 3 * 200);
  FILL(int, x, N, 0, 50000, 1);
  three_tables(N, x, y);
  SHOW_INT(int, "y", y, N);
  chains(3, 200, x, z);
  SHOW_BITS(float, "z", z, 3 * 200);
  steps(6, 100, x, y);
  SHOW_INT(int, "x", x, 100);
}
