// expect: correct
// The earliest order of this nest has more loops than the source.
#include "check.h"

#pragma heddle
void mix(int n, int t, unsigned* a) {
  for (int r = 0; r < t + 1; r += 2)
    for (int i = 0; i < n; i++) a[r * n + i] |= a[t * n + r] - a[r * n + t - 1];
}

int main(void) {
  unsigned a[12 * 12];
  for (int i = 0; i < 12 * 12; i++) a[i] = i * 37u % 101;
  mix(12, 8, a);
  SHOW_INT(unsigned, "a", a, 12 * 12);
  return 0;
}
