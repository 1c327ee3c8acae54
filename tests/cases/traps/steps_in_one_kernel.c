// expect: parallel
// Loops of small steps, at sizes for one block, for a cooperative grid and for launches. Integers
// show any missing barrier.
#include "check.h"

#pragma heddle
void to_and_fro(int steps, int n, unsigned* a, unsigned* b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + 3 * a[i + 1] + t;
    for (int i = 1; i < n - 1; i++) a[i] = b[i - 1] ^ b[i + 1];
  }
}

// The code after the loop needs what the launcher's variables became.
#pragma heddle
void swapped(int steps, int n, unsigned* now, unsigned* next) {
  int shift = 0;
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) next[i] = 5 * now[n - 1 - i] + shift;
    unsigned* old = now;
    now = next;
    next = old;
    shift += t;
  }
  for (int i = 0; i < n; i++) now[i] += shift;
}

// Sums and maxima pass from nest to nest, from step to step, and out of the loop.
#pragma heddle
void feedback(int steps, int n, unsigned* x, unsigned* totals) {
  unsigned carried = x[0];
  for (int t = 0; t < steps; t++) {
    unsigned top = 0;
    for (int i = 0; i < n; i++) top = x[i] > top ? x[i] : top;
    if (top & 1) {
      carried += top;
      x[0] ^= carried;
    }
    for (int i = t; i < n; i++) totals[t] += x[i];
    for (int i = 0; i < n; i++) x[i] = x[i] * (totals[t] | 1) + carried;
  }
  totals[steps] = carried;
}

// Nests that need no barrier between them, unless rows run into one another. Rows grow and shrink.
#pragma heddle
void triangles(int steps, int n, int pitch, unsigned* a) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < i; j++) a[i * pitch + j] += 3 * a[i * pitch + i];
    for (int i = 0; i < n; i++)
      for (int j = i + 1; j < n; j++) a[i * pitch + j] ^= a[i * pitch + i] + j;
    for (int i = 1; i < n - 1; i++) a[i * pitch + i] += a[i * pitch + i - 1] * a[i * pitch + i + 1];
  }
}

#pragma heddle
void planes(int steps, int n, unsigned* a, unsigned* b) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < 6; z++)
      for (int y = 0; y < z + 2; y++)
        for (int x = 1; x < n; x++) b[(z * 8 + y) * n + x] = a[(z * 8 + y - 8) * n + x - 1] + t;
    for (int z = 0; z < 5; z++)
      for (int y = 0; y < 7; y++)
        for (int x = 1; x < n; x++) {
          a[(z * 8 + y) * n + x] += b[(z * 8 + y + 9) * n + x];
          a[(z * 8 + y) * n + x] *= 3;
        }
  }
}

// Each iteration has a store, a sum of its own length, and another store.
#pragma heddle
void recurrent(int steps, int n, const unsigned* w, unsigned* h, unsigned* g, unsigned* seen) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      seen[i] += h[i];
      unsigned sum = seen[i];
      for (int k = 0; k < i; k++) sum += w[k * n + i] * h[k];
      g[i] = sum;
    }
    for (int i = 0; i < n; i++) h[i] = g[n - 1 - i] >> 3;
  }
}

// A pivot that the next nest reads, and that a later one reads from memory.
#pragma heddle
void pivots(int steps, int n, unsigned* x, unsigned* y) {
  for (int t = 0; t < steps; t++) {
    x[t] = x[t] * x[t] + 1;
    for (int i = t + 1; i < n; i++) y[i] += x[t] * x[i];
    for (int i = t + 1; i < n; i++) x[i] ^= y[n + t - i] + x[t];
  }
}

// The guard holds in the early steps only, while rows do not yet run into one another.
#pragma heddle
void growing(int steps, int pitch, unsigned* a, unsigned* last) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < 40; i++)
      for (int j = 0; j < 4 * t; j++) a[i * pitch + j] = 7 * a[i * pitch + j] + i + last[0];
    last[0] += a[pitch];
  }
}

int main(void) {
  const int cells = 20000;
  unsigned *a = NEW(unsigned, cells), *b = NEW(unsigned, cells), *totals = NEW(unsigned, 8);
  FILL(unsigned, a, cells, 0, 100000, 1);
  FILL(unsigned, b, cells, 0, 100000, 2);
  FILL(unsigned, totals, 8, 0, 100, 3);
  const int lengths[] = {0, 1, 77, 19999};
  for (int s = 0; s < 4; s++) {
    const int n = lengths[s];
    to_and_fro(3, n, a, b);
    swapped(3, n, a, b);
    feedback(3, n, a, totals);
    pivots(3, n, a, b);
    feedback(0, n, a, totals);
    SHOW_INT(unsigned, "totals", totals, 8);
  }
  to_and_fro(4, 50, a, a + 1);
  swapped(4, 50, a, a + 7);
  growing(6, 20, a, b);
  growing(6, 9, a, b);
  const int sides[] = {1, 6, 133};
  for (int s = 0; s < 3; s++) {
    const int n = sides[s];
    triangles(2, n, n + 1, a);
    triangles(2, n, n / 2, a);
    planes(2, 3 * n, a, b);
    recurrent(2, n, a, b, b + 200, b + 400);
  }
  SHOW_INT(unsigned, "a", a, cells);
  SHOW_INT(unsigned, "b", b, cells);
  free(a);
  free(b);
  free(totals);
  return 0;
}
