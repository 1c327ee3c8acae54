// expect: correct
// One expression both calls a function that changes an array and touches that array, in an order that C fixes.
#include "check.h"

enum { N = 3000 };

static unsigned a[N];

static int stir(unsigned k) {
  for (int i = 0; i < N; i++) a[i] = a[i] * 5u + k + (unsigned)i;
  return (int)(k * 37 % N);
}

static unsigned* stirred(unsigned k) { return a + stir(k); }
static unsigned last_after(unsigned k) { return stir(k), a[N - 1]; }
static void show(unsigned value) { printf("%u\n", value); }

int main(void) {
  FILL(unsigned, a, N, 0, 9999, 1);
  for (unsigned k = 1; k < 60; k += 15) {
    show(a[stir(k)]);
    show((stir(k + 1), a[5]));
    show(stir(k + 2) && a[6] % 3);
    show(stir(k + 3) ? a[7] : a[8]);
    show(a[9] % 2 ? (stir(k + 4), a[9]) : last_after(k + 4));
    a[10] = (unsigned)stir(k + 5);
    *stirred(k + 6) += 3;
    a[stir(k + 7)]++;
    unsigned before = a[11], at = (unsigned)stir(k + 8), after = a[11];
    show(before ^ at ^ after);
    for (int j = 0; a[12] % 4 != 0 && j < 3; stir(k + 9), j++) show(a[13]);
    int turns = 0;
    while (stir(k + 10), a[14] % 3 != 0 && turns < 3) turns++;
    show((unsigned)turns);
    if (a[15] = k, stir(k + 11), a[15] & 8) show(a[16]);
    else if (stir(k + 12), a[17] & 4) show(a[18]);
  }
  SHOW_INT(unsigned, "a", a, N);
  return 0;
}
