// expect: parallel
// 32-bit unsigned subscripts, steps that are known only at run time, and bounds loaded from memory.
#include "check.h"

#pragma heddle
void smooth(unsigned rows, unsigned cols, const int* in, int* out) {
  for (unsigned y = 0; y < rows; y++)
    for (unsigned x = 0; x < cols; x++)
      out[y * cols + x] = in[y * cols + x] + (x > 0 ? in[y * cols + x - 1] : 0);
}

#pragma heddle
void every(int n, int stride, int* a) {
  for (int i = 1; i < n; i += stride) a[i] += i;
}

#pragma heddle
void every_wide(size_t n, size_t stride, int* a) {
  for (size_t i = 0; i < n; i += stride) a[i] *= 2;
}

#pragma heddle
void counted(const int* restrict count, int* restrict a) {
  for (int i = 0; i < *count; i++) a[i] -= 3;
}

int main(void) {
  for (int rows = 0; rows < 40; rows += 13) {
    const int n = rows * 17;
    int* in = NEW(int, n);
    int* out = NEW(int, n);
    FILL(int, in, n, -9, 9, 1);
    smooth(rows, 17, in, out);
    every(n, 3, out);
    every_wide(n, 5, out);
    counted(&n, out);
    SHOW_INT(int, "out", out, n);
    free(in), free(out);
  }
  return 0;
}
