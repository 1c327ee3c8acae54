// expect: parallel
// Running values with arrays that overlap, sums at the edge of int, NaN, signed zeros and compaction.
#include <limits.h>
#include <math.h>

#include "check.h"

#pragma heddle
void store_then_add(int n, const unsigned* x, unsigned* y) {
  unsigned sum = 1;
  for (int i = 0; i < n; i++) {
    y[i] = sum;
    sum += x[i] + 1;
  }
}

#pragma heddle
void sum_in_memory(int n, const unsigned* x, unsigned* restrict y, unsigned* sum) {
  for (int i = 0; i < n; i++) {
    *sum += x[i];
    y[i] = *sum;
  }
}

#pragma heddle
void swings(int n, const int* x, int* y) {
  int sum = -INT_MAX;
  for (int i = 0; i < n; i++) y[i] = sum += x[i];
}

#pragma heddle
void peaks(int n, const float* x, float* first, float* last) {
  float early = -1, late = -1;
  for (int i = 0; i < n; i++) {
    if (x[i] > early) early = x[i];
    if (x[i] >= late) late = x[i];
    first[i] = copysignf(1, early);
    last[i] = copysignf(1, late);
  }
}

#pragma heddle
int keep_odd(int n, const int* x, int* kept, long* from) {
  int count = 0;
  for (int i = 0; i < n; i++) {
    if (x[i] % 2 == 0) continue;
    from[count] = i;
    kept[count++] = x[i];
  }
  return count;
}

#pragma heddle
void keep_large(int n, const int* x, int* kept) {
  for (int i = 0; i < n; i++)
    if (x[i] > 700) *++kept = x[i];
}

#define SHOW_DIGEST(name, p, n)                                           \
  do {                                                                    \
    double digest = 0;                                                    \
    for (long i = 0; i < (n); i++) digest += (p)[i] * check_random(9, i); \
    SHOW_BITS(double, name, &digest, 1);                                  \
  } while (0)

int main(void) {
  const int lengths[] = {1, 37, 1031, 20483};
  for (int s = 0; s < 4; s++) {
    const int n = lengths[s];
    unsigned *a = NEW(unsigned, n + 1), *b = NEW(unsigned, n), sum = 4;
    FILL(unsigned, a, n + 1, 0, 4e9, 1);
    store_then_add(n, a, b);
    SHOW_DIGEST("apart", b, n);
    store_then_add(n, b, b);
    SHOW_DIGEST("in place", b, n);
    store_then_add(n, a, a + 1);
    SHOW_DIGEST("shifted", a, n + 1);
    sum_in_memory(n, a, b, &sum);
    SHOW_DIGEST("sum apart", b, n);
    SHOW_INT(unsigned, "sum", &sum, 1);
    sum_in_memory(n, a, b, a);
    SHOW_DIGEST("sum in the input", b, n);
    sum_in_memory(n, a, b, a + n / 2);
    SHOW_DIGEST("sum amid the input", b, n);

    // Two neighbours add up to more than an int holds, though the running sum never does.
    int *x = NEW(int, n), *y = NEW(int, n + 1);
    for (int i = 0; i < n; i++) x[i] = i % 4 < 2 ? INT_MAX : -INT_MAX;
    swings(n, x, y);
    SHOW_DIGEST("swings", y, n);

    float *z = NEW(float, n), *first = NEW(float, n), *last = NEW(float, n);
    const float kinds[] = {0.0f, -0.0f, NAN, -2};
    for (int i = 0; i < n; i++) z[i] = kinds[(int)(4 * check_random(s, i))];
    peaks(n, z, first, last);
    SHOW_DIGEST("first", first, n);
    SHOW_DIGEST("last", last, n);

    long* from = NEW(long, n);
    FILL(int, x, n, 0, 1000, 2);
    FILL(int, y, n + 1, -9, -1, 3);
    FILL(long, from, n, -9, -1, 4);
    int count = keep_odd(n, x, y, from);
    SHOW_INT(int, "count", &count, 1);
    SHOW_DIGEST("odd", y, n + 1);
    SHOW_DIGEST("from", from, n);
    keep_large(n, x, y);
    SHOW_DIGEST("large", y, n + 1);
    count = keep_odd(n, x, x, from);
    SHOW_INT(int, "count", &count, 1);
    SHOW_DIGEST("odd in place", x, n);
    free(a), free(b), free(x), free(y), free(z), free(first), free(last), free(from);
  }
  return 0;
}
