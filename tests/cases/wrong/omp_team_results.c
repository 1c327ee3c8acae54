// expect: correct
// flags: -fopenmp
// Results that depend on the team, and copies that must leave their originals alone.
#include <omp.h>

#include "check.h"

#define PRAGMA(words) _Pragma(#words)
#define SEEDED firstprivate(seed) num_threads(2)
#define TEAM (busy > 2 ? 3 : 1)
#define EACH for (int i = 0; i < n; i++)

int mark;
#pragma omp threadprivate(mark)
#pragma omp declare reduction(plus_one : int : omp_out += omp_in + 1) initializer(omp_priv = 0)

static void add_twice(int n, int* y) {
  PRAGMA(omp parallel num_threads(2))
  EACH {
#pragma omp atomic
    y[i] += 1;
  }
}

#pragma heddle
void repeated(int n, int* y) { add_twice(n, y); }

#pragma heddle
void carried(int n, int* y) {
  int seed = 1, start = 7;
  PRAGMA(omp parallel for SEEDED)
  EACH y[i] = seed = seed * 5 % 1001;
#pragma omp parallel num_threads(3)
  {
    int mine = 1;
#pragma omp for
    EACH mine += y[i];
#pragma omp atomic
    start += mine;
  }
#pragma omp parallel for reduction(+ : start) num_threads(2)
  EACH y[i] += start += i;
#pragma omp parallel for reduction(plus_one : start) num_threads(2)
  EACH start += y[i];
#pragma omp parallel for reduction(+ : start) num_threads(2)
  EACH start = start % 100 * 2 + y[i];
  y[0] = seed + start;
}

#pragma heddle
void kept_by_threads(int n, int* y) {
  mark = 5;
#pragma omp parallel for copyin(mark) num_threads(2)
  EACH y[i] += mark++;
  y[0] = mark;
}

#pragma heddle
void scratch_by_number(int n, int* y) {
  int work[2];
#pragma omp parallel for num_threads(2)
  EACH work[omp_get_thread_num()] = y[i] += omp_get_thread_num();
  y[0] = work[0];
}

#pragma heddle
void originals(int n, int* y) {
  int i = -1, t = 2, first = 3, lost = 4, own[2] = {5, 6}, found = 7, bits = 8;
#pragma omp parallel for private(t, own) firstprivate(first) reduction(|| : found) reduction(| : bits)
  for (i = 0; i < n; i++) {
    first = t = own[0] = y[i];
    y[i] = first + t + own[0];
    if (t < 0) found = 1;
    if (t > 0) bits = 1;
  }
#pragma omp target map(y[0 : n])
  EACH lost += y[i];
#pragma omp task
  EACH t += y[i];
#pragma omp taskwait
  y[0] = i, y[1] = t, y[2] = first, y[3] = lost, y[4] = own[0], y[5] = found, y[6] = bits;
}

#pragma heddle
void in_order(int n, const int* before, int* y) {
#pragma omp parallel for num_threads(1)
  EACH y[i] += y[before[i]] % 7;
#pragma omp parallel for schedule(dynamic, 16)
  EACH y[i] += i % 16 ? y[before[i]] % 7 : 0;
}

#pragma heddle
void around_host_code(int n, int* y) {
  int busy = 0, t = 0;
  fflush(stdout);
  EACH busy += y[i] != 0, t += y[i];
  fflush(stdout);
#pragma omp parallel num_threads(TEAM) private(t)
  {
    t = omp_get_num_threads();
#pragma omp single
    y[0] = t;
  }
  y[1] = t;
}

int main(void) {
  enum { n = 96 };
  int y[n], before[n];
  EACH before[i] = i > 0 ? i - 1 : 0;
#define TRY(call) FILL(int, y, n, 1, 50, 1); call; SHOW_INT(int, #call, y, n)
  TRY(repeated(n, y));
  TRY(carried(n, y));
  TRY(kept_by_threads(n, y));
  TRY(scratch_by_number(n, y));
  TRY(originals(n, y));
  TRY(in_order(n, before, y));
  TRY(around_host_code(n, y));
}
