// expect: throughout
// std::complex, views in the manner of mdspan, casts to derived classes, and ranges by their ends.
#include <algorithm>
#include <array>
#include <cassert>
#include <complex>
#include <numeric>
#include <vector>
#include "check.h"
using namespace std::complex_literals;
using Z = std::complex<double>;
constexpr Z unit(0, 1);

template <class T, int Rank>
class Span {
 public:
  template <class... Sizes>
  Span(T* data, Sizes... sizes) : data_(data), extents_{sizes...} {}
  ~Span() {}
  int extent(int axis) const {
    assert(axis < Rank);
    return extents_[axis];
  }
  template <class... Indices>
  T& operator()(Indices... indices) const {
    const std::array<int, Rank> at{indices...};
    int offset = 0;
    for (int axis = 0; axis < Rank; ++axis) offset = offset * extents_[axis] + at[axis];
    return data_[offset];
  }

 private:
  T* data_;
  std::array<int, Rank> extents_;
};

struct Tag { int tag = 3; };
template <class Self>
struct Scaled {
  double bias = 0.5;
  const Self& self() const { return static_cast<const Self&>(*this); }
  double operator()(double x) const { return self().apply(x) + bias; }
};
struct Gain : Tag, Scaled<Gain> {
  double by = 2;
  double apply(double x) const { return by * x + tag * bias; }
};

#pragma heddle
void waves(const std::vector<Z>& in, Z scale, std::vector<Z>& out, Z& total) {
  Z sum = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    Z z = std::polar(std::abs(in[i]), std::arg(in[i]) / 2) * scale + 2.0i;
    z /= in[i] + 3.0;
    z.imag(z.imag() + std::norm(z));
    out[i] = std::exp(unit * z) - std::sqrt(z) + std::pow(z, 3) * std::pow(z, 0.5) + std::pow(z, z);
    if (z != scale) out[i] += Z(std::complex<float>(std::log(z).real(), 1) * 2.0f);
    sum = sum + z * std::conj(out[i]);
  }
  total = sum;
}

#pragma heddle
void halve_parts(int n, Z* numbers) {
  double* parts = reinterpret_cast<double*>(numbers);
  for (int i = 0; i < 2 * n; ++i) parts[i] /= 2;
}

#pragma heddle
void turn(int rows, int cols, const double* from, double* to, const Scaled<Gain>& first,
          const Gain* each) {
  const Span<const double, 2> in(from, rows, cols);
  const Span<double, 3> out(to, cols, rows, 2);
  for (int r = 0; r < in.extent(0); ++r)
    for (int c = 0; c < in.extent(1); ++c) {
      out(c, r, 0) = first(in(r, c));
      out(c, r, 1) = each[r](Gain()(in(r, c)));
    }
}

#pragma heddle
double sum_and_negate(std::vector<double>::const_iterator first,
                      std::vector<double>::const_iterator last, double* out) {
  std::transform(first, last, out, [](double x) { return -x; });
  return std::accumulate(first, last, 0.0) / (last - first);
}

#pragma heddle
void raise(Gain* begin, Gain* end) {
  if (begin == end) return;
  while (begin != end) (--end)->by += 1;
}

int main() {
  const int rows = 19, cols = 33, n = rows * cols;
  std::vector<Z> in(n), out(n);
  std::vector<double> a(n), b(2 * n);
  std::vector<Gain> gains(rows);
  Z total;
  FILL(double, in.data(), 2 * n, -1, 1, 1);
  FILL(double, a.data(), n, -1, 1, 2);
  waves(in, {0.5, -0.25}, out, total);
  halve_parts(n, out.data());
  SHOW_F64("waves", out.data(), 2 * n);
  SHOW_F64("total", &total, 2);
  raise(&gains[2], &gains[rows - 3]);
  turn(rows, cols, a.data(), b.data(), gains[4], gains.data());
  b[0] = sum_and_negate(a.begin() + 5, a.end(), &b[n]);
  SHOW_F64("b", b.data(), 2 * n);
}
