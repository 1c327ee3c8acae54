// expect: parallel
// Members of a class template, a member template and overloads, with allocations and printing beside their loops.
#include <cassert>
#include <cstddef>

#include "check.h"

namespace field {

enum class Edge { Clamp, Wrap };

template <typename T, int Width>
class Ring {
 public:
  explicit Ring(int rows) : rows_(rows), cells_(NEW(T, rows * Width)) { FILL(T, cells_, rows * Width, 0, 50, 1); }
  ~Ring() { free(cells_); }

#pragma heddle
  template <Edge edge>
  void shift();

#pragma heddle
  auto total() const {
    long long sum = 0;
    for (int i = 0; i < rows_ * Width; ++i) sum += static_cast<long long>(cells_[i]);
    return sum;
  }

 private:
  int rows_;
  T* cells_;
};

template <typename U, int W>
template <Edge kind>
void Ring<U, W>::shift() {
  U* next = NEW(U, rows_ * W);
  assert(next != nullptr);
  for (int r = 0; r < rows_; ++r)
    for (int c = 0; c < W; ++c)
      if constexpr (kind == Edge::Wrap)
        next[r * W + c] = cells_[r * W + (c + 1) % W];
      else
        next[r * W + c] = cells_[r * W + (c + 1 < W ? c + 1 : c)];
  free(cells_);
  cells_ = next;
}

#pragma heddle
void negate(int n, int* a) {
  for (int i = 0; i < n; ++i) a[i] = -a[i];
}

#pragma heddle
void negate(int n, float* a) {
  for (int i = 0; i < n; ++i) a[i] = 1 - a[i];
}

}  // namespace field

template <typename R>
static void exercise(int rows) {
  R ring(rows);
  ring.template shift<field::Edge::Wrap>();
  ring.template shift<field::Edge::Clamp>();
  const long long total = ring.total();
  SHOW_INT(long long, "total", &total, 1);
}

int main() {
  exercise<field::Ring<int, 5>>(31);
  exercise<field::Ring<int, 6>>(0);
  exercise<field::Ring<float, 5>>(40);
  int whole[50];
  float real[50];
  FILL(int, whole, 50, 0, 9, 2);
  FILL(float, real, 50, 0, 9, 3);
  field::negate(50, whole);
  field::negate(50, real);
  SHOW_INT(int, "whole", whole, 50);
  SHOW_F32("real", real, 50);
  return 0;
}
