// expect: correct
// Math on the host sets errno and signgam, and raises exception flags.
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "check.h"

extern int signgam;
enum { N = 1000 };
static double x[N], y[N];
static int signs[N];

static void show(const char* name, int value) { SHOW_INT(int, name, &value, 1); }
static int last_error(void) { return errno; }

void roots(void) {
  for (int i = 0; i < N; i++) y[i] = sqrt(x[i]);
}

void logs(void) {
  for (int i = 0; i < N; i++) y[i] = log(x[i]);
}

int overflows(void) {
  errno = 0;
  for (int i = 0; i < N; i++) y[i] = exp(x[i] * 9);
  return errno == ERANGE;
}

void powers(void) {
  for (int i = 0; i < N; i++) y[i] = pow(x[i], 0.5);
}

void inverses(void) {
  for (int i = 0; i < N; i++) y[i] = 1 / x[i];
}

void gammas(void) {
  for (int i = 0; i < N; i++) {
    y[i] = lgamma(x[i] + 0.5);
    signs[i] = signgam;
  }
}

void (*const steps[])(void) = {powers};

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i - 500;
  roots();
  show("never cleared", errno == EDOM);
  errno = 0;
  logs();
  SHOW_F64("between", y + 600, 1);
  show("through a function", last_error());
  show("in one function", overflows());
  errno = 0;
  steps[0]();
  show("through a pointer", (int)strlen(strerror(errno)));
  feclearexcept(FE_ALL_EXCEPT);
  inverses();
  feclearexcept(FE_INVALID);
  show("flag", fetestexcept(FE_DIVBYZERO) != 0);
  gammas();
  SHOW_INT(int, "signs", signs + 490, 20);
}
