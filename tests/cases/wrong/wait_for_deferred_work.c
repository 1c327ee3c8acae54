// expect: correct
// flags: -fopenmp
// Each function starts by waiting for work that the host has deferred.
#include <threads.h>

#include "check.h"

enum { N = 1000 };
static int a[N];

static void start(int value) {
#pragma omp target nowait map(tofrom : a) depend(out : a)
  {
    thrd_sleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    a[0] = value;
  }
}

#pragma heddle
void after_taskwait(void) {
  puts("taskwait");
#pragma omp taskwait
  for (int i = 1; i < N; i++) a[i] += a[0];
}

#pragma heddle
void after_barrier(void) {
#pragma omp barrier
  for (int i = 1; i < N; i++) a[i] += a[0];
}

#pragma heddle
void after_dependence(void) {
#pragma omp task depend(inout : a) if (0)
  for (int i = 1; i < N; i++) a[i] += a[0];
}

int main(void) {
  start(1);
  after_taskwait();
  start(20);
  after_barrier();
  start(300);
  after_dependence();
  SHOW_INT(int, "a", a, 4);
}
