// Checks of many spellings. Each child process makes another one fail.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

enum { n = 700 };
static double* cells;

static void die(const char* why, int at) {
  fprintf(stderr, "%s at %d\n", why, at);
  exit(7);
}

#pragma heddle
void shrink(int count, double* volume) {
  assert(count > 0 && "no cells");
  assert((size_t)volume % 16 == 0);
  for (int i = 0; i < count; i++) {
    volume[i] -= 1;
    if (volume[i] > 0) continue;
    printf("cell %d has volume %g\n", i, volume[i]);
    exit(2);
  }
}

static int checked(int at, int count) { return at < count ? at : throw std::out_of_range("far"); }

#pragma heddle
void gather(int count, const int* from, const double* in, double* out) {
  for (int i = 0; i < count; i++) *out++ += in[checked(from[i], count)];
}

#pragma heddle
void validate_first(int count, const int* kind, const double* in, double* out) {
  for (int i = 0; i < count; i++) switch (kind[i]) {
      case 0 ... n - 1: break;
      default: die("bad kind", i);
    }
  for (int i = 0; i < count; i++) out[i] *= in[kind[i]];
}

// Each step's subscripts come from the step before.
#pragma heddle
void drift(int steps, int count, int* at, const double* field, double* out) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < count; i++) out[i] += field[at[i] & 0xfffffff];
    for (int i = 0; i < count; i++) {
      at[i] += t * t * t * 1000000;
      at[i] < count || (abort(), false);
    }
  }
}

#pragma heddle
void converge(double* x) {
  for (int rounds = 0; x[0] != 1; x[0] += 1) assert(++rounds < 50);
}

static void show() {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += cells[i] * (i + 1);
  printf("%.17g\n", sum);
}

static void trial(int which) {
  double* in = (double*)malloc(n * sizeof(double));
  int* at = (int*)malloc(n * sizeof(int));
  cells = (double*)malloc(n * sizeof(double));
  for (int i = 0; i < n; i++) cells[i] = 2 + i % 5, in[i] = i % 7, at[i] = n - 1 - i;
  atexit(show);
  if (which == 1) cells[300] = 0.5, cells[600] = 0.25;
  shrink(which == 2 ? 0 : n - 1, cells + (which == 7));
  if (which == 3 || which == 4) at[400] = 2000000000;
  try {
    if (which != 4) gather(n, at, in, cells);
  } catch (const std::out_of_range& error) {
    puts(error.what());
    at[400] = 0;
  }
  validate_first(n, at, in, cells);
  drift(which == 5 ? 9 : 1, n, at, in, cells);
  cells[0] = which == 6 ? 0.5 : -9;
  converge(cells);
  exit(0);
}

int main() {
  for (int which = 0; which < 8; which++) {
    if (fork() == 0) trial(which);
    int status = 0;
    wait(&status);
    printf("status %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    fflush(stdout);
  }
}
