// expect: parallel
// Floats taken apart and put together with std::bit_cast.
// flags: -std=c++20
#include <bit>
#include <vector>
#include "check.h"

#pragma heddle
void split_floats(int n, const float* x, int* exponent, float* fraction) {
  for (int i = 0; i < n; i++) {
    uint32_t bits = std::bit_cast<uint32_t>(x[i]);
    exponent[i] = int(bits >> 23 & 255) - 127;
    fraction[i] = std::bit_cast<float>((bits & 0x807fffffu) | 0x3f800000u);
  }
}

int main() {
  for (int n : {37, 1501}) {
    std::vector<float> x(n), fraction(n);
    std::vector<int> exponent(n);
    FILL(float, x.data(), n, -500, 500, n);
    split_floats(n, x.data(), exponent.data(), fraction.data());
    SHOW_INT(int, "exponent", exponent.data(), n);
    SHOW_BITS(float, "fraction", fraction.data(), n);
  }
}
