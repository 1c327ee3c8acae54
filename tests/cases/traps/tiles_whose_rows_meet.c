// expect: correct
// Tiles that must keep their order, since a row reads what another row adds to.
#include "check.h"

#pragma heddle
void add_unless_set(int n, int m, int pitch, double* h, const double* z) {
  for (int top = 0; top < n; top += 7)
    for (int left = 0; left < m; left += 16)
      for (int i = top; i < top + 7; i++)
        if (i < n)
          for (int j = left; j < (left + 16 < m ? left + 16 : m); j++)
            if (!(h[i] > 0)) h[i * n + j] += z[i * pitch + j];
}

int main(void) {
  enum { n = 37 };
  double *h = NEW(double, n * n), *z = NEW(double, n * n);
  FILL(double, h, n * n, -1, 1, 1); FILL(double, z, n * n, -1, 1, 2);
  add_unless_set(n, n - 2, n, h, z);
  SHOW_F64("h", h, n * n);
  free(h), free(z);
  return 0;
}
