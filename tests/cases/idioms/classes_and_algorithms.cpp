// expect: parallel
// A matrix class with private members, a value class with constructors, lambdas as arguments, iterators and std::swap.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "check.h"

class Matrix {
 public:
  Matrix(int rows, int cols) : rows_(rows), cols_(cols), cells_(rows * cols) {}
  float& operator()(int r, int c) { return cells_[r * cols_ + c]; }
  const float& operator()(int r, int c) const { return cells_[r * cols_ + c]; }
  int rows() const { return rows_; }
  int cols() const { return cols_; }

 private:
  int rows_, cols_;
  std::vector<float> cells_;
};

struct Pair {
  float low = 1, high = low + 1;
  Pair() = default;
  Pair(float a, float b) : low(a), high(b) {
    if (high < low) std::swap(low, high);
  }
  Pair& operator+=(const Pair& other) {
    low += other.low;
    high += other.high;
    return *this;
  }
};
struct Tagged : Pair {
  int tag;
};

template <typename T>
const T& larger(const T& a, const T& b) { return a < b ? b : a; }

template <typename Body>
void repeat(int count, Body body) {
  for (int i = 0; i < count; ++i) body(i);
}

#pragma heddle
void smooth(const Matrix& in, Matrix& out, float gain) {
  repeat(in.rows(), [&, gain](int r) {
    for (int c = 0; c < in.cols(); ++c) {
      std::array<float, 3> near{};
      int k = 0;
      for (int step : {-1, 0, 1}) near[k++] = in(r, std::clamp(c + step, 0, in.cols() - 1));
      const auto [low, high] = Pair(near.front(), near.back());
      out(r, c) = gain * std::accumulate(near.begin(), near.end(), 0.0f) + larger(larger(low, 0.5f), high - low);
    }
  });
}

#pragma heddle
void widen(std::vector<Tagged>& ranges, std::vector<int>& tags) {
  for (Tagged& range : ranges) {
    (range += Pair()) += Pair(range.tag, 3);
  }
  for (auto it = tags.begin(); it != tags.end(); ++it) *it += ranges[it - tags.begin()].tag;
  std::copy(tags.begin() + 3, tags.begin() + 20, tags.begin());
}

int main() {
  Matrix in(19, 23), out(19, 23);
  FILL(float, &in(0, 0), 19 * 23, -1, 1, 1);
  smooth(in, out, 0.25f);
  SHOW_F32("out", &out(0, 0), 19 * 23);
  std::vector<Tagged> ranges(70);
  std::vector<int> tags(70, 5);
  for (int i = 0; i < 70; ++i) ranges[i].tag = i % 9;
  widen(ranges, tags);
  for (const Tagged& range : ranges) SHOW_F32("range", &range.low, 1);
  SHOW_INT(int, "tags", tags.data(), 70);
  return 0;
}
