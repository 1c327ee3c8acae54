// expect: correct
// nvcc works out the wrong cell for the slower access, unless the two have their own parameters.
#include "check.h"

#pragma heddle
void fold_columns(int n, int t, unsigned* a) {
  for (int i = t + 1; i < n; i++)
    for (int j = 0; j < n; j++) a[t * n + j] = a[j * n + i + 1] - a[t * n + i];
}

#pragma heddle
void hash_columns(int n, int t, unsigned* restrict a, unsigned* restrict out) {
  for (int i = 0; i < n; i++) {
    unsigned hash = 0;
    for (int j = 0; j < n; j++) {
      a[j * n + i] = hash;
      hash = hash * 3 + a[j * n + i] + a[t * n + i] + 1;
    }
    out[i] = hash;
  }
}

int main(void) {
  const int n = 11;
  unsigned *a = NEW(unsigned, n * n + 1), *out = NEW(unsigned, n);
  FILL(unsigned, a, n * n + 1, 0, 99, 1);
  fold_columns(n, 2, a);
  SHOW_INT(unsigned, "folded", a, n * n + 1);
  hash_columns(n, 2, a, out);
  SHOW_INT(unsigned, "hashes", out, n);
  return 0;
}
