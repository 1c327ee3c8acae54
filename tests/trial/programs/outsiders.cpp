// Variables that a caller cannot simply name or link to, beside headers that undefine macros.
#include <algorithm>
#include <cstring>
#include <string>

extern float table[256];
extern const int offsets[4];

namespace tuning {
extern const float gain;
}

class Filter {
 public:
  float tap(int at) const { return taps_[at][1]; }
  static int bias[4];

 private:
  int id_;
  float taps_[4][2];
};

#pragma heddle
void filter(int n, const Filter& it, float* y) {
  extern float weights[2];
  for (int i = 0; i < n; i++) {
    y[i] = table[i % 256] * tuning::gain + it.tap(i % 4) + offsets[i % 4] + Filter::bias[i % 4] +
           weights[i % 2];
  }
}

// Undefined for n < 1.
#pragma heddle
void tail(int n, const int* from, int* to) { std::memcpy(to, from + 1, (n - 1) * sizeof *to); }
