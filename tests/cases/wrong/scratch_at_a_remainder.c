// expect: correct
// The size of each iteration's copy depends on a divisor's magnitude, which kernels must work out.
#include "check.h"

#pragma heddle
void wrapped(int n, int m, int* a, int* g) {
  for (int i = n - 1; i >= 1; i--) {
    for (int j = 0; j < i + 1; j++) g[m > 0 ? j % m : 0] = i + j;
    a[i] = g[0];
  }
}

int main(void) {
  int a[20] = {0}, g[7] = {0};
  wrapped(20, 7, a, g);
  SHOW_INT(int, "a", a, 20);
  SHOW_INT(int, "g", g, 7);
  return 0;
}
