// expect: parallel
// Pragmas that this build does not obey, and promises that the loop's own text breaks.
#include "check.h"

enum { thread = 0 };

#pragma heddle
void bins_by_thread(int n, const int* restrict x, int* restrict bins) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#ifdef _OPENMP
#pragma omp critical
#endif
    bins[thread * 8 + x[i] % 8]++;
  }
}

#pragma heddle
void running(int n, const int* restrict x, int* restrict y) {
#pragma heddle parallel
  for (int i = 1; i < n; i++) y[i] = y[i - 1] + x[i];
}

#pragma heddle
void mirrored(int rows, int n, const int* restrict x, int* restrict y, int* restrict work) {
#pragma heddle parallel
  for (int r = 0; r < rows; r++) {
    for (int i = 0; i < n; i++) work[i] = 2 * x[r * n + i];
    for (int i = 0; i < n; i++) y[r * n + i] = work[n - 1 - i];
  }
}

#pragma heddle
void few_cells(int n, const int* restrict x, int* restrict y, int* restrict work) {
#pragma omp parallel for
  for (int i = 1; i < n; i++) {
    int* t = work + 3 * thread;
    t[0] = x[i - 1], t[1] = x[i];
    t[2] = t[0] * t[1];
    t[0] += t[2];
    y[i] = t[2] - t[0];
  }
}

int main(void) {
  enum { n = 600 };
  int x[n], y[n], work[20];
  FILL(int, x, n, 0, 99, 1);
#define TRY(call) FILL(int, y, n, 1, 50, 2); call; SHOW_INT(int, #call, y, n)
  TRY(bins_by_thread(n, x, y));
  TRY(running(n, x, y));
  TRY(mirrored(30, 20, x, y, work));
  TRY(few_cells(n, x, y, work + 17));
  SHOW_INT(int, "work", work, 20);
}
