// expect: parallel
// flags: -fopenmp -fopenacc
// Directives whose result is the same for every team.
#include "check.h"

#define DEPTH 2

#pragma heddle
void clauses(int n, const int* x, int* y) {
  int i, j, t, row[4], sum = 3, top = 5;
#pragma omp parallel for collapse(DEPTH) private(t, row) reduction(+ : sum) reduction(max : top) \
    schedule(static, 4)
  for (i = 0; i < n / 8; i++)
    for (j = 0; j < 8; j++) {
      t = x[i * 8 + j];
      for (int k = 0; k < 4; k++) row[k] = t * k;
      y[i * 8 + j] = row[t % 4];
      sum += t;
      if (t > top) top = t;
    }
  y[0] = sum + top;
}

#pragma heddle
void own_totals(int n, const int* x, int* y) {
#pragma omp parallel
  {
    int mine = 0;
#pragma omp for nowait
    for (int i = 0; i < n; i++) mine += x[i];
#pragma omp atomic
    y[0] += mine;
  }
}

#pragma heddle
void last_values(int n, const int* x, int* y) {
  int last, at = 0;
#pragma omp parallel for simd lastprivate(last) linear(at : 1)
  for (int i = 0; i < n; i++) y[at++] = last = x[i] + 1;
  y[0] = last + at;
}

#pragma heddle
void offloaded(int n, const int* x, int* y) {
  int sum = 0, lost = 1;
#pragma acc parallel loop copyin(x[0 : n]) copy(y[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += lost = y[i] += x[i];
  y[0] = sum + lost;
}

int main(void) {
  enum { n = 296 };
  int x[n], y[n];
  FILL(int, x, n, 0, 99, 1);
#define TRY(call) FILL(int, y, n, 1, 50, 2); call; SHOW_INT(int, #call, y, n)
  TRY(clauses(n, x, y));
  TRY(own_totals(n, x, y));
  TRY(last_values(n, x, y));
  TRY(offloaded(n, x, y));
}
