// The ways that only C++ has.
#include <array>
#include <cstddef>
#include <vector>

namespace signal_chain {

class Filter {
 public:
#pragma heddle
  void apply(const std::vector<float>& in, const std::array<float, 2>& taps) {
    for (std::size_t i = 0; i < in.size(); i++) out_[i] += gain_ * in[i] * taps[i % 2];
  }

 private:
  float gain_ = 1;
  std::vector<float> out_;
};

#pragma heddle
template <typename T>
void clamp(int n, T* x, const T& top) {
  for (int i = 0; i < n; i++) x[i] = x[i] > top ? top : x[i];
}

template void clamp(int, double*, const double&);
template void clamp(int, unsigned char*, const unsigned char&);

}  // namespace signal_chain
