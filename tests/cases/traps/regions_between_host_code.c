// expect: parallel
// Loops between host calls: unbraced bodies, labels, macros, pragmas, and variables that cross a region's edge.
#include <assert.h>
#include <string.h>

#include "check.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define REPORT(value) do { printf("# exact line %d\n%d\n", __LINE__, (int)(value)); } while (0)

#pragma heddle
void branches(int n, int mode, int* a) {
  REPORT(mode);
  if (mode == 0)
    EACH(i, n) a[i] += 1;
  else if (mode == 1)
    REPORT(n);
  else
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int i = 0; i < n; i++) a[i] *= 3;
  switch (mode) {
    case 0: EACH(i, n) a[i] -= i;
    /* falls through */
    case 1: EACH(i, n) { a[i] ^= 5; }; REPORT(1); break;
    default: goto last;
  }
  EACH(i, n) a[i] += 7;
last:
  EACH(i, n) a[i] += mode;
  REPORT(2);
}

#pragma heddle
int crossing(int n, const int* x, int* y) {
  register int i;
  int total = 0, last = -1, t;
  int* copy = NEW(int, n);
  assert(copy != NULL);
  memcpy(copy, x, n * sizeof *x);
  const int offset = n / 2;
  for (i = 0; i < n; i++) {
    t = copy[i] + offset;
    y[i] = t * t;
    last = t;
  }
  REPORT(i + offset + last);
  for (i = 0; i < n; i++) total += y[i] % 7;
  free(copy);
  return total;
}

int main(void) {
  const int sizes[] = {0, 1, 70, 513};
  for (int s = 0; s < 4; s++) {
    const int n = sizes[s];
    int *a = NEW(int, n), *b = NEW(int, n);
    FILL(int, a, n, -50, 50, 1);
    for (int mode = 0; mode < 3; mode++) branches(n, mode, a);
    REPORT(crossing(n, a, b));
#pragma heddle
    EACH(i, n) b[i] -= a[i];
    SHOW_INT(int, "b", b, n);
    free(a), free(b);
  }
  return 0;
}
