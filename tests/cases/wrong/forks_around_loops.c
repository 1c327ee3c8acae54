// expect: parallel
// flags: -fopenmp
// Children fork before the first loop and after it, and either side may have started threads.
#define _DEFAULT_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { N = 500000 };
static int a[N];

#pragma heddle
void step(int n, int* a) {
  for (int i = 0; i < n; i++) a[i] += i;
}

static void show(const char* who) {
  step(N, a);
  SHOW_INT(int, who, a + N - 2, 2);
}

static void start_threads(void) {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  SHOW_INT(int, "threads", &threads, 1);
}

// Returns in both processes: in the parent once the child has ended.
static int is_child(void) {
  fflush(stdout);
  if (fork() == 0) return alarm(60), 1;
  int status;
  wait(&status);
  SHOW_INT(int, "status", &status, 1);
  return 0;
}

int main(void) {
  if (is_child()) {
    start_threads();
    if (is_child()) show("child of one with threads");
    exit(0);
  }
  if (is_child()) show("early child"), exit(0);
  show("parent");
  if (is_child()) {
    show("child");
    if (is_child()) show("grandchild"), start_threads();
    exit(0);
  }
  show("parent again");
}
