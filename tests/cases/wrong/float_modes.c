// expect: parallel
// The program sets how floats round, flush and trap. Integer loops and the default mode stay
// parallel.
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "check.h"

enum { N = 600000 };
static float x[N], y[N];
static int whole[N], flags[N];

#pragma heddle
void divide(int n, const float* a, float by, float* b) {
  for (int i = 0; i < n; i++) b[i] = a[i] / by;
}

#pragma heddle
void convert(int n, const int* a, float* b) {
  for (int i = 0; i < n; i++) b[i] = a[i];
}

#pragma heddle
void compare(int n, const float* a, int* b) {
  for (int i = 0; i < n; i++) b[i] = a[i] > 0;
}

// It runs first, and only under another mode, so the CPU's threads start in that.
#pragma heddle
void number(int n, int* a) {
  for (int i = 0; i < n; i++) a[i] = (1 << 24) + 2 * i + 1;
}

static void show(const char* name) {
  long long bits = 0;
  for (int i = 0; i < N; i++)
    bits += (union {
              float f;
              int i;
            }){y[i]}
                .i;
  SHOW_INT(long long, name, &bits, 1);
}

static sigjmp_buf trapped;
static void on_trap(int signal) { siglongjmp(trapped, signal); }

int main(void) {
  FILL(float, x, N, -9, 9, 1);
  const int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int at = 0; at < 5; at++) {
    fesetround(modes[at]);
    if (at == 0) number(N, whole);
    divide(N, x, 3, y), show("quotients");
    convert(N, whole, y), show("conversions");
  }
  compare(N, x, flags);
#ifdef __x86_64__
  // To read the register would be to read the flags, which keeps float loops on the host.
  const unsigned usual = 0x1f80, round_up = 0x4000, flush = 0x8000, read_as_zero = 0x40;
  _mm_setcsr(usual | round_up);
  divide(N, x, 3, y), show("the vector unit's mode");
  _mm_setcsr(usual | flush);
  divide(N, x, 3e38f, y), show("flushed");
  _mm_setcsr(usual);
  divide(N, x, 3e38f, y), show("subnormal");
  _mm_setcsr(usual | read_as_zero);
  compare(N, y, flags);
  _mm_setcsr(usual);
  SHOW_INT(int, "positive", flags, 100);

  signal(SIGFPE, on_trap);
  const int caught = sigsetjmp(trapped, 1);
  if (!caught) feenableexcept(FE_DIVBYZERO), divide(N, x, 0, y);
  fedisableexcept(FE_ALL_EXCEPT);
  SHOW_INT(int, "signal", &caught, 1);
#endif
}
