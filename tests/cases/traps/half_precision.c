// expect: parallel
// _Float16 is rounded at casts and assignments only, and once even from a double.
#include "check.h"

static const _Float16 offsets[3] = {1.5, -2.25, 0.1};

#pragma heddle
void blend(int n, _Float16 gain, const _Float16* x, const double* fine, _Float16* y, float* wide) {
  for (int i = 0; i < n; i++) {
    _Float16 product = gain * x[i];
    wide[i] = gain * x[i] - product + (_Float16)(x[i] * 3) + x[i] * 2049 + offsets[i % 3];
    y[i] = fine[i];
    y[i] += product + offsets[1];
  }
}

int main(void) {
  const int n = 500;
  _Float16 *x = NEW(_Float16, n), *y = NEW(_Float16, n);
  double* fine = NEW(double, n);
  float* wide = NEW(float, n);
  FILL(_Float16, x, n, -4, 4, 1);
  FILL(double, fine, n, -100, 100, 2);
  x[0] = 0;
  fine[0] = 1 + 0x1p-11 + 0x1p-40;
  blend(n, (_Float16)1.37, x, fine, y, wide);
  SHOW_BITS(_Float16, "y", y, n);
  SHOW_F32("wide", wide, n);
  free(x);
  free(y);
  free(fine);
  free(wide);
  return 0;
}
