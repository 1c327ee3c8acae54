#include "rows.h"

real energy(int n, const real* x) {
  real sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * x[i];
  return sum;
}
