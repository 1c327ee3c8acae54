// expect: throughout
// Arrays whose rows lie between one another's, loops that test last, and scratch with a given border.
#include "check.h"

#pragma heddle
void subtract_block(int rows, int cols, int pitch, const double* from, double* to) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) to[r * pitch + c] -= from[r * pitch + c];
}

#pragma heddle
void turn(int n, int step, float* re, float* im) {
  for (int i = 0; i < n; i++) {
    const float old = re[i * step];
    re[i * step] = -im[i * step];
    im[i * step] = old;
  }
}

#pragma heddle
void split_by_sign(size_t n, const float* x, float* above, float* below) {
  do {
    float* to = *x > 0 ? above : below;
    *to = *x++;
    above++, below++;
  } while (--n > 0);
}

#pragma heddle
void sweep_lines(const int* size, double* u, double* line) {
  for (int j = 0; j < size[0]; j++) {
    for (int i = 1; i <= size[1]; i++) {
      if (u[j * size[1] + i - 1] > 0.5) line[i] = line[i - 1] / 2;
      else line[i] = line[i - 1] + 1;
    }
    for (int i = 0; i < size[1]; i++) u[j * size[1] + i] += line[i] * line[i + 2];
  }
}

#pragma heddle
int count_primes(int n) {
  int count = 0;
  for (int i = 2; i < n; i++) {
    int is_prime = 1;
    for (int d = 2; d * d <= i && is_prime; d++) is_prime = i % d != 0;
    count += is_prime;
  }
  return count;
}

static void trial(int rows, int cols) {
  const int n = rows * cols, size[] = {rows, cols}, primes = count_primes(n);
  double *a = NEW(double, n), *line = NEW(double, cols + 2);
  float *z = NEW(float, n), *above = calloc(n, sizeof *above), *below = calloc(n, sizeof *below);
  FILL(double, a, n, 0, 1, 1); FILL(double, line, cols + 2, 1, 2, 2); FILL(float, z, n, -1, 1, 3);
  subtract_block(rows, cols / 2, cols, a, a + cols / 2);
  subtract_block(rows - 1, 2, cols, a + 3, a + cols);
  sweep_lines(size, a, line);
  turn(n / 2, 2, z, z + 1);
  split_by_sign(n, z, above, below);
  SHOW_F64("a", a, n); SHOW_F64("line", line, cols + 2); SHOW_INT(int, "primes", &primes, 1);
  SHOW_F32("above", above, n); SHOW_F32("below", below, n);
  free(a), free(line), free(z), free(above), free(below);
}

int main(void) {
  trial(5, 7);
  trial(37, 70);
  return 0;
}
