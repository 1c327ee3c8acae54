// expect: copies 146000
// Each step finds the peak, and a variadic logger prints the cells around it. The host then damps that cell.
// A hand port moves 48,800 bytes: the field up and down (24,000 each), and 20 bytes a step.
#define _DEFAULT_SOURCE
#include <stdarg.h>
#include <sys/time.h>

#include "check.h"

enum { N = 6000, STEPS = 40 };

static int verbosity = 1;

static void log_at(int level, const char* format, ...) {
  if (level > verbosity) return;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(level < 0 ? stderr : stdout, format, arguments);
  va_end(arguments);
}

static double seconds(void) {
  struct timeval t;
  gettimeofday(&t, NULL);
  return t.tv_sec + 1e-6 * t.tv_usec;
}

static int peak_of(const int* a, int n) {
  int best = 1;
  for (int i = 2; i < n - 1; i++)
    if (a[i] > a[best]) best = i;
  return best;
}

int main(void) {
  int* field = NEW(int, N);
  if (!field) return 1;
  FILL(int, field, N, 0, 100000, 1);
  double start = seconds();
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < N; i++) field[i] = (field[i] * 17 + i) % 100003;
    int at = peak_of(field, N);
    log_at(1, "step %d: %d %d %d at %d\n", step, field[at - 1], field[at], field[at + 1], at);
    log_at(2, "first cell %d\n", field[0]);
    field[at] /= 2;
  }
  log_at(-1, "%.3f s\n", seconds() - start);
  SHOW_INT(int, "field", field, N);
  free(field);
  return 0;
}
