// expect: correct
// Tiled loops in which something besides the points differs from tile to tile, or ends at a sentinel.
#include <limits.h>

#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define TILES(kk, n) for (int kk = 0; kk < (n); kk += 4)
#define POINTS(k, kk, n) for (int k = kk; k < MIN(kk + 4, n); k++)

#pragma heddle
void values_of_a_tile(int n, int m, const int* a, int* c, int* d, int* e) {
  TILES(kk, n) for (int j = 0; j < m; j++) {
    const int sign = kk > 0 ? -1 : 1, weight = 3 * sign;
    POINTS(k, kk, n) c[j] += weight * a[k * m + j];
  }
  TILES(kk, n) {
    const float width = kk ? m / 2 : m;
    for (int j = 0; j < (int)width; j++) POINTS(k, kk, n) d[j] += a[k * m + j];
  }
  TILES(kk, n) for (int j = 0; j < m; j++) {
    const float start = kk == 0 ? 1 : 0, copy = start;
    POINTS(k, kk, n) e[j] += copy * a[k * m + j];
  }
}

// Without tiles, no row's ends are read.
#pragma heddle
void ends_from_memory(int n, int m, const int* restrict ends, const int* a, int* c) {
  TILES(kk, n) for (int j = 0; j < MIN(ends[0], m); j++) POINTS(k, kk, n) c[j] += a[k * m + j];
}

// The local array starts at zero, and does not stay there.
#pragma heddle
void lengths_in_a_tile(int n, int m, const int* restrict lengths, int* restrict y) {
  for (int ii = 0; ii + 4 <= n; ii += 4) {
    int length[4] = {0};
    for (int p = 0; p < 4; p++) length[p] += lengths[ii + p];
    TILES(jj, m) POINTS(j, jj, m) for (int p = 0; p < 4; p++) {
      if (j < length[p]) y[(ii + p) * 16 + j] += 1;
    }
  }
}

#pragma heddle
void unsigned_limits(size_t first, size_t n, size_t most, int* x, int* y) {
  for (size_t ii = first; ii < n; ii += 4)
    for (size_t i = ii; i < MIN(ii + 4, n); i++) x[i] += 1;
  for (size_t ii = 0; ii < n; ii += 4)
    for (size_t i = ii; i < MIN(ii + 4, most); i++) y[i] += 1;
}

#pragma heddle
void signed_limits(long n, long last, long before, int* x, int* y, int* z) {
  for (long ii = 0; ii < n; ii += 4)
    for (long i = ii; i <= MIN(ii + 3, last); i++) x[i] += 1;
  for (long ii = 0; ii < n; ii += 4)
    for (long i = ii; i < MIN(ii + 4, n); i++)
      if (i <= last) y[i] += 1;
  for (long ii = 0; ii < n; ii += 4)
    for (long p = 0; p < 4; p++) z[ii + p] += before < ii + p;
}

#pragma heddle
void one_huge_tile(long n, long tile, int* x) {
  for (long ii = 0; ii < n; ii += tile)
    for (long i = ii; i < MIN(ii + tile, n); i++) x[i] += 1;
}

// Each tile's sum fits, and so does each total, but the sum of two tiles does not.
#pragma heddle
void sums_that_just_fit(int n, int m, const int* a, int* c) {
  TILES(kk, n) for (int j = 0; j < m; j++) {
    int sum = 0;
    POINTS(k, kk, n) sum += a[k * m + j];
    c[j] += sum;
  }
}

int main(void) {
  enum { n = 11, m = 6, room = 16 * n };
  int *a = NEW(int, room), *x = NEW(int, room), *y = NEW(int, room), *z = NEW(int, room);
  FILL(int, a, room, 1, 12, 1);
  FILL(int, x, room, 0, 100, 2);
  FILL(int, y, room, 0, 100, 3);
  FILL(int, z, room, 0, 100, 4);
  values_of_a_tile(n, m, a, x, y, z);
  ends_from_memory(n, m, a, a, x);
  ends_from_memory(0, m, NULL, NULL, NULL);
  lengths_in_a_tile(n, m, a, y);
  unsigned_limits(2, n, 9, x, y);
  unsigned_limits(SIZE_MAX, n, SIZE_MAX, x + 20, y + 20);
  signed_limits(n, 6, 3, x, y, z);
  signed_limits(n, LONG_MAX, LONG_MIN, x + 40, y + 40, z + 40);
  one_huge_tile(n, 3, x + 60);
  one_huge_tile(n, LONG_MAX, x + 80);
  SHOW_INT(int, "x", x, room);
  SHOW_INT(int, "y", y, room);
  SHOW_INT(int, "z", z, room);

  for (int at = 0; at < 8 * m; at++) a[at] = INT_MAX / 5;
  for (int j = 0; j < m; j++) x[j] = INT_MIN + j;
  sums_that_just_fit(8, m, a, x);
  SHOW_INT(int, "sums", x, m);
  free(a), free(x), free(y), free(z);
  return 0;
}
