// expect: parallel
// The padding of an operand is a literal, whose type in the emitted call is not that of the cells.
#include "check.h"

#pragma heddle
void upper_product(int n, const int64_t* a, const int64_t* b, int64_t* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int64_t sum = 0;
      for (int k = 0; k < n; k++) sum += (k >= i ? a[i * n + k] : 0) * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// Two such cells have a product that an int cannot hold.
#pragma heddle
void wrapping_product(int n, const uint16_t* a, const uint16_t* b, unsigned* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      unsigned sum = 0;
      for (int k = 0; k < n; k++) sum += (unsigned)a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

int main(void) {
  enum { n = 37 };
  static int64_t a[n * n], b[n * n], c[n * n];
  FILL(int64_t, a, n * n, -1000, 1000, 1);
  FILL(int64_t, b, n * n, -1000, 1000, 2);
  upper_product(n, a, b, c);
  SHOW_INT(int64_t, "c", c, n * n);

  static uint16_t shorts[n * n];
  static unsigned sums[n * n];
  FILL(uint16_t, shorts, n * n, 50000, 65535, 3);
  wrapping_product(n, shorts, shorts, sums);
  SHOW_INT(unsigned, "sums", sums, n * n);
  return 0;
}
