// expect: correct
// A signal handler reads and writes the array, a child shares another with its parent, and a mapping is replaced.
#define _DEFAULT_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { N = 3072, BYTES = N * sizeof(int) };

static int field[N];
static volatile sig_atomic_t sample;

static void stir(int* a, int k) {
  for (int i = 0; i < N; i++) a[i] = (a[i] * 13 + i + k) % 20011;
}

static void on_signal(int number) {
  sample = field[1000];
  field[2000] = number;
}

static int* map(void* at, int flags) {
  int* cells = mmap(at, BYTES, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  if (cells == MAP_FAILED) exit(1);
  return cells;
}

int main(void) {
  struct sigaction action = {.sa_handler = on_signal};
  if (sigaction(SIGUSR1, &action, NULL)) return 1;
  int *shared = map(NULL, MAP_SHARED), *own = map(NULL, MAP_PRIVATE);
  for (int step = 0; step < 6; step++) {
    stir(field, step);
    if (step % 2) raise(SIGUSR1);
    else kill(getpid(), SIGUSR1);
    printf("%d\n", (int)sample);

    stir(shared, step);
    stir(own, step);
    fflush(stdout);
    pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) {
      shared[step] = shared[N - 1] + own[50];
      stir(shared, 9);
      _exit(0);
    }
    if (waitpid(child, NULL, 0) != child) return 1;
    stir(own, 1);
    if (step == 2) own = map(own, MAP_PRIVATE | MAP_FIXED);
    if (step == 4 && madvise(own, BYTES, MADV_DONTNEED)) return 1;
  }
  SHOW_INT(int, "field", field, N);
  SHOW_INT(int, "shared", shared, N);
  SHOW_INT(int, "own", own, N);
  return 0;
}
