// expect: throughout
// C's complex types in every place, and their infinities, NaNs and signed zeros.
#include <complex.h>
#include <math.h>
#include "check.h"
typedef double complex Z;
struct Wave { float complex amplitude; int mode; };
static const Z roots[3] = {1, -0.5 + 0.866 * I, -0.5 - 0.866 * I};
Z shift;

static Z squared(Z z) { return z * z; }

#pragma heddle
Z mixed(int n, Z scale, const struct Wave* waves, const double* t, Z* out, double* real) {
  Z sum = 0;
  for (int i = 0; i < n; i++) {
    Z z = waves[i].amplitude * roots[waves[i].mode] + shift, w = {t[i]};
    z *= 2;
    z -= t[i] * I;
    z /= scale;
    __imag__ w = -__real__ z;
    w *= CMPLX(t[i], 2);
    w += 1 - z / 3.0f + 2.0 / z;
    real[i] = t[i];
    real[i] *= w;
    real[i] += (z == w) + !z + (w ? 1 : 0) + (double)~z + ((const double*)roots)[i % 6];
    out[i] = t[i] > 0 ? squared(w) : -z * cexp(I * t[i]);
    sum -= z;
  }
  return sum;
}

enum { results = 18 };
#define FUNCTIONS(T, f)                                                                           \
  for (int i = 0; i < n; i++)                                                                     \
    for (int j = 0; j < n; j++) {                                                                 \
      T complex z = a[i], w = a[j], *to = out + (i * n + j) * results;                            \
      to[0] = i % 9 == 5 || i / 9 == 5 ? 0 : z * w; /* A fused product would not overflow. */     \
      to[1] = z / w, to[2] = creal##f(z) * w, to[3] = z / cimag##f(w);                            \
      to[4] = creal##f(z) - w, to[5] = creal##f(z) / w;                                           \
      z = __builtin_complex(creal##f(z), cimag##f(w));                                            \
      to[6] = cabs##f(z), to[7] = carg##f(z), to[8] = cproj##f(z), to[9] = cexp##f(z);            \
      to[10] = clog##f(z), to[11] = csqrt##f(z), to[12] = csin##f(z), to[13] = ccos##f(z);        \
      to[14] = ctan##f(z), to[15] = csinh##f(z), to[16] = ccosh##f(z), to[17] = ctanh##f(z);      \
    }

#pragma heddle
void doubles(int n, const double complex* a, double complex* out) { FUNCTIONS(double, ) }

#pragma heddle
void floats(int n, const float complex* a, float complex* out) { FUNCTIONS(float, f) }

int main(void) {
  enum { n = 300, kinds = 9, m = kinds * kinds };
  static struct Wave waves[n];
  static double t[n], real[n];
  static Z out[m * m * results], a[m];
  static float complex out_f[m * m * results], a_f[m];
  FILL(double, t, n, -2, 2, 1);
  for (int i = 0; i < n; i++) waves[i] = (struct Wave){t[i] + t[n - 1 - i] * I, i % 3};
  shift = 0.25 - I;
  out[0] = mixed(n, 2 + I, waves, t, out, real);
  SHOW_F64("mixed", out, 2 * n);
  SHOW_F64("real", real, n);

  const double parts[kinds] = {0, -0.0, 0.75, -3, 100, -1e300, 1e-300, INFINITY, NAN};
  const float parts_f[kinds] = {0, -0.0f, 0.75f, -3, 89, 1e30f, -1e-30f, -INFINITY, NAN};
  for (int i = 0; i < m; i++) {
    a[i] = CMPLX(parts[i / kinds], parts[i % kinds]);
    a_f[i] = __builtin_complex(parts_f[i / kinds], parts_f[i % kinds]);
  }
  doubles(m, a, out);
  floats(m, a_f, out_f);
  SHOW_F64("doubles", out, 2 * m * m * results);
  SHOW_F32("floats", out_f, 2 * m * m * results);
  return 0;
}
