/* Calls saxpy at several sizes and alignments. The values are small integers, so every result is
   exact, and a fused multiply-add gives the same bits. */
#include <stdio.h>
#include <stdlib.h>

void saxpy(int n, float a, const float* x, float* y);

static void show(int n, int x_shift, int y_shift) {
  float* x = malloc((n + x_shift) * sizeof *x);
  float* y = malloc((n + y_shift) * sizeof *y);
  if (!x || !y) abort();
  for (int i = 0; i < n + x_shift; i++) x[i] = i % 101;
  for (int i = 0; i < n + y_shift; i++) y[i] = i % 13;

  saxpy(n, 3.0f, x + x_shift, y + y_shift);

  double checksum = 0;
  for (int i = 0; i < n + y_shift; i++) checksum += (i + 1.0) * y[i];
  printf("n = %5d, x + %d, y + %d: checksum %.0f\n", n, x_shift, y_shift, checksum);
  free(x);
  free(y);
}

int main(void) {
  show(3, 0, 0);
  show(4096, 0, 0);
  show(10007, 1, 1);
  show(10007, 1, 2);
  return 0;
}
