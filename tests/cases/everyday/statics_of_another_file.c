// expect: throughout
// Callees in another file use its statics, types and macros, which have namesakes in this one.
// with: parts/materials.c
#include "check.h"
#define SCALE 7
typedef float real;
enum { TERMS = 5 };
struct law { int power; };

extern double ambient;
static struct law law = {2};
static real gain = 5;
static real helper(real x) { return x * SCALE - TERMS + law.power; }

void calibrate(double by), count_use(void);
int times_used(void);
double stress(double strain, int kind);

#pragma heddle
void load(int n, const double* strain, double* out) {
  count_use();
  for (int i = 0; i < n; i++) out[i] = stress(strain[i], i) + gain * helper(i) - ambient / 2;
}

// The loop over the steps and the one that prints stay on the host.
#pragma heddle
void relax(int n, double* x) {
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < n; i++) x[i] = stress(x[i], step) / 64;
    printf("# exact step\n%d\n", step);
  }
  for (int i = 0; i < 2; i++) printf("%d\n", times_used() + i);
}

int main(void) {
  enum { n = 300 };
  double *strain = NEW(double, n), *out = NEW(double, n);
  FILL(double, strain, n, 0.5, 2, 1);
  for (int pass = 0; pass < 2; pass++) {
    load(n, strain, out);
    SHOW_F64("stress", out, n);
    calibrate(1.5), gain += 1, ambient -= 3;
  }
  relax(n, out);
  SHOW_F64("relaxed", out, n);
  free(strain), free(out);
}
