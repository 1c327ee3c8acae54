// expect: parallel
// Tables that C++ works out, in templates, in classes and behind references.
#include <array>

#include "check.h"

constexpr std::array<unsigned, 256> crc_table = [] {
  std::array<unsigned, 256> table{};
  for (unsigned byte = 0; byte < 256; byte++) {
    unsigned bits = byte;
    for (int k = 0; k < 8; k++) bits = bits & 1 ? 0xedb88320 ^ bits >> 1 : bits >> 1;
    table[byte] = bits;
  }
  return table;
}();

struct Offset {
  int along;
};

struct Move : Offset {
  bool is_odd;
  unsigned weights[2];
  constexpr unsigned weight() const { return weights[is_odd]; }
};

template <int Scale>
struct Lattice {
  static constexpr Move moves[3] = {{{0}, false, {Scale, 2}}, {{1}, true, {3, 4 * Scale}}, {{2}}};
};

template <int Scale>
unsigned gathered(const unsigned* x) {
  unsigned sum = 0;
  for (const Move& move : Lattice<Scale>::moves) sum += move.weight() * x[move.along];
  return sum;
}

#pragma heddle
void mix(int n, const unsigned* x, unsigned* y) {
  constexpr int shifts[2][2] = {{0, 8}, {16, 24}};
  const auto& row = shifts[n & 1];
  for (int i = 0; i < n; i++)
    y[i] = crc_table[x[i] >> row[i & 1] & 255] + gathered<5>(x + i) + gathered<7>(x + i);
}

// A table is an operand of a product, and is walked at two pitches.
#pragma heddle
void project(int n, int pitch, const unsigned* x, unsigned* y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 12; j++)
      for (int k = 0; k < 20; k++) y[i * 12 + j] += x[i * 20 + k] * crc_table[k * 12 + j];
  for (int i = 0; i < n; i++)
    for (int k = 0; k < pitch; k++) y[i] = 3 * y[i] + crc_table[k * pitch + i] - crc_table[k + 1];
}

int main() {
  const int n = 300;
  unsigned *x = NEW(unsigned, n + 2), *y = NEW(unsigned, n);
  FILL(unsigned, x, n + 2, 0, 4e9, 1);
  mix(n, x, y);
  mix(n / 2 - 1, x, y);
  project(15, 7, x, y);
  SHOW_INT(unsigned, "y", y, n);
  free(x);
  free(y);
}
