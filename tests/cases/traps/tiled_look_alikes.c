// expect: correct
// Loops that look tiled or unrolled, and would give other results in the plain form.
#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

#pragma heddle
void tiles_overlap_or_leave_gaps(int n, int* x, int* y) {
  for (int ii = 0; ii < n; ii += 4)
    for (int i = ii; i < MIN(ii + 5, n); i++) x[i] += 1;
  for (int ii = 0; ii < n; ii += 4)
    for (int i = ii; i < MIN(ii + 3, n); i++) y[i] += 1;
}

// A cell at a tile's right edge sees an old value, where the plain order gives it a new one.
#pragma heddle
void order_matters(int n, int* x) {
  for (int jj = 0; jj < n - 1; jj += 4)
    for (int i = 1; i < n; i++)
      for (int j = jj; j < MIN(jj + 4, n - 1); j++) x[i * n + j] ^= x[(i - 1) * n + j + 1];
}

// It runs past n, to the end of its last step. Both loads come before both stores.
#pragma heddle
void no_remainder(int n, const int* x, int* y) {
  for (int i = 0; i < n; i += 2) {
    const int first = x[i], second = x[i + 1];
    y[i] = first + 1;
    y[i + 1] = second + 1;
  }
}

#pragma heddle
void remainder_repeats(int n, int* x) {
  for (int i = 0; i + 1 < n; i += 2) {
    x[i] += 3;
    x[i + 1] += 3;
  }
  for (int i = n / 4 * 4; i < n; i++) x[i] += 3;
}

#pragma heddle
void turn(int n, const int* from, int* to) {
  for (int ii = 0; ii < n; ii += 4)
    for (int jj = 0; jj < n; jj += 4)
      for (int i = ii; i < MIN(ii + 4, n); i++)
        for (int j = jj; j < MIN(jj + 4, n); j++) to[j * n + i] = from[i * n + j];
}

#pragma heddle
void points_share_cells(int n, const int* x, int* y) {
  for (int ii = 0; ii + 4 <= n; ii += 4) {
    int held[4];
    for (int p = 0; p < 4; p++) held[p] = x[ii + p];
    for (int p = 0; p < 4; p++) y[ii + p] = held[3 - p];
  }
}

#pragma heddle
int sums_are_kept_apart(int n, const int* x) {
  int even = 0, odd = 0;
  for (int i = 0; i + 1 < n; i += 2) {
    even += x[i];
    odd += x[i + 1];
  }
  const int both = even + odd;
  return both ^ odd;
}

// Each tile starts its sum afresh, so only the last one counts.
#pragma heddle
void last_tile_wins(int n, const int* x, int* y) {
  for (int kk = 0; kk < n; kk += 4)
    for (int i = 0; i < n; i++) {
      int sum = 0;
      for (int k = kk; k < MIN(kk + 4, n); k++) sum += x[i * n + k];
      y[i] = sum;
    }
}

int main(void) {
  enum { room = 200 };
  for (int n = 0; n < 14; n += 1 + n / 2) {
    int *x = NEW(int, room), *y = NEW(int, room);
    FILL(int, x, room, 0, 1000, 1);
    FILL(int, y, room, 0, 1000, 2);
    tiles_overlap_or_leave_gaps(n, x, y);
    order_matters(n, x);
    remainder_repeats(n, x);
    no_remainder(n, x, y + 20);
    no_remainder(n, y + 40, y + 41);
    points_share_cells(n, x, y + 60);
    last_tile_wins(n, x, y + 80);
    y[100] = sums_are_kept_apart(n, x);
    turn(n, x, x);
    turn(n, x, x + 3);
    SHOW_INT(int, "x", x, room);
    SHOW_INT(int, "y", y, room);
    free(x), free(y);
  }
  return 0;
}
