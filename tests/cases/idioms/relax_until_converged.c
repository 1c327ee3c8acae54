// expect: parallel
// A sweep is repeated until its largest change is small, and a loaded value decides whether a last nest runs.
#include <math.h>

#include "check.h"

#pragma heddle
int relax(int n, double* restrict now, double* restrict next, const int* restrict wants_scaling) {
  int sweeps = 0;
  double change = 1;
  while (change > 0.05) {
    change = 0;
    for (int i = 1; i < n - 1; i++) {
      next[i] = 0.25 * (now[i - 1] + now[i + 1]) + 0.5 * now[i];
      change = fmax(change, fabs(next[i] - now[i]));
    }
    for (int i = 1; i < n - 1; i++)
      now[i] = next[i];
    sweeps++;
  }
  if (*wants_scaling)
    for (int i = 0; i < n; i++)
      now[i] *= 2;
  return sweeps;
}

int main(void) {
  const int sizes[] = {0, 3, 40, 700};
  for (int s = 0; s < 4; s++) {
    int n = sizes[s], wants_scaling = s % 2;
    double *now = NEW(double, n), *next = NEW(double, n);
    FILL(double, now, n, 0, 1, s);
    int sweeps = relax(n, now, next, &wants_scaling);
    SHOW_INT(int, "sweeps", &sweeps, 1);
    SHOW_F64("now", now, n);
    free(now), free(next);
  }
  return 0;
}
