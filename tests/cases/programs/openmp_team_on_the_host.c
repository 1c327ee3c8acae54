// expect: correct
// Between kernels an OpenMP team that must stay on the host reads and writes the array, in loops, sections and tasks.
// flags: -fopenmp
#include <omp.h>

#include "check.h"

enum { N = 3000, STEPS = 12 };

static void stir(int n, int* a, int k) {
  for (int i = 0; i < n; i++) a[i] = (a[i] * 13 + i + k) % 20011;
}

static int digits(int value) { return snprintf(NULL, 0, "%d", value); }

int main(void) {
  int* a = NEW(int, N);
  if (!a) return 1;
  FILL(int, a, N, 0, 20011, 1);
  for (int step = 0; step < STEPS; step++) {
    stir(N, a, step);
    long total = 0;
    if (step % 4 == 0) {
#pragma omp parallel for reduction(+ : total) num_threads(2)
      for (int i = 0; i < N; i++) total += digits(a[i]);
    } else if (step % 4 == 1) {
#pragma omp parallel num_threads(2)
      for (int part = omp_get_thread_num(); part < 2; part += omp_get_num_threads()) {
        stir(N / 2, a + part * (N / 2), 3);
        a[part * (N / 2) + 9] = digits(a[part * (N / 2)]);
      }
    } else if (step % 4 == 2) {
#pragma omp parallel sections num_threads(2)
      {
#pragma omp section
        total = digits(a[5]) + a[6];
#pragma omp section
        a[N - 1] = digits(step);
      }
    } else {
#pragma omp parallel num_threads(2)
#pragma omp single
      {
#pragma omp task
        stir(N, a, digits(step));
#pragma omp taskwait
        total = a[70];
      }
    }
    printf("%ld\n", total);
  }
  SHOW_INT(int, "a", a, N);
  free(a);
  return 0;
}
