// expect: parallel
// <bit>, and casts of references.
// flags: -std=c++20 -fno-strict-aliasing
#include <bit>
#include <cmath>
#include "check.h"

union Pun {
  explicit Pun(float value) : real(value) {}
  float real;
  uint32_t bits;
};

#pragma heddle
void describe(int n, const uint32_t* word, float* x, uint32_t* y) {
  for (int i = 0; i < n; i++) {
    const uint32_t w = word[i];
    int exponent = 0;
    y[4 * i] = std::popcount(w) + 64 * std::countl_zero(w) + 4096 * std::countr_zero(uint16_t(w));
    y[4 * i + 1] = std::rotl(w, i) + std::bit_width(w);
    y[4 * i + 2] = Pun(std::frexp(x[i], &exponent)).bits + exponent;
    y[4 * i + 3] = reinterpret_cast<const uint8_t*>(&w)[i & 3];
    reinterpret_cast<uint32_t&>(x[i]) &= 0x7fffff00;
  }
}

int main() {
  const int n = 700;
  uint32_t *word = NEW(uint32_t, n), *y = NEW(uint32_t, 4 * n);
  float* x = NEW(float, n);
  FILL(uint32_t, word, n, 0, 4e9, 1); FILL(float, x, n, -6, 6, 2);
  for (int i = 0; i < n; i++) word[i] = word[i] >> i % 32 << i % 5;
  describe(n, word, x, y);
  SHOW_INT(uint32_t, "y", y, 4 * n); SHOW_BITS(float, "x", x, n);
  free(word), free(y), free(x);
}
