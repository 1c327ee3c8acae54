// expect: parallel
// Counting and swapping bits with builtins, and the maths functions that answer through a pointer.
// flags: -D_GNU_SOURCE
#include <math.h>
#include "check.h"

#pragma heddle
void describe_words(int n, const uint32_t* word, int* ones, int* leading, uint32_t* swapped) {
  for (int i = 0; i < n; i++) {
    ones[i] = __builtin_popcount(word[i]);
    leading[i] = word[i] ? __builtin_clz(word[i]) : 32;
    swapped[i] = __builtin_bswap32(word[i]);
  }
}

#pragma heddle
void describe_floats(int n, const float* x, float* wave, float* parts, int* exponent) {
  for (int i = 0; i < n; i++) {
    float s, c, whole;
    int e;
    sincosf(x[i], &s, &c);
    wave[i] = 2 * s + c;
    parts[3 * i] = frexpf(x[i], &e);
    parts[3 * i + 1] = modff(x[i], &whole);
    parts[3 * i + 2] = whole;
    exponent[i] = e;
  }
}

static void trial(int n) {
  uint32_t *word = NEW(uint32_t, n), *swapped = NEW(uint32_t, n);
  int *ones = NEW(int, n), *leading = NEW(int, n), *exponent = NEW(int, n);
  float *x = NEW(float, n), *wave = NEW(float, n), *parts = NEW(float, 3 * n);
  FILL(uint32_t, word, n, 0, 4e9, 1); FILL(float, x, n, -6, 6, 2);
  for (int i = 0; i < n; i++) word[i] >>= i % 32;
  describe_words(n, word, ones, leading, swapped);
  describe_floats(n, x, wave, parts, exponent);
  SHOW_INT(int, "ones", ones, n); SHOW_INT(int, "leading", leading, n); SHOW_INT(uint32_t, "swapped", swapped, n);
  SHOW_F32("wave", wave, n); SHOW_BITS(float, "parts", parts, 3 * n); SHOW_INT(int, "exponent", exponent, n);
  free(word), free(swapped), free(ones), free(leading), free(exponent), free(x), free(wave), free(parts);
}

int main(void) {
  trial(33);
  trial(701);
  return 0;
}
