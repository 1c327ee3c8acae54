#include "springs.h"

#include <algorithm>
#include <cmath>

namespace springs {
namespace {

float stiffness = 2;
float square(float x) { return x * x; }

}  // namespace

Point::Point(float x, float y) : x(x), y(2 * y) {}
Point operator+(const Point& a, const Point& b) { return {a.x + b.x, a.y + b.y}; }
float length(const Point& p) { return std::sqrt(square(p.x) + square(p.y)); }
float length(float x) { return std::abs(x); }

template <typename T>
T clamped(T x, T most) { return std::min(x, most); }
template float clamped(float, float);

Net::Net(int n) : rest_(n) {
  for (int i = 0; i < n; i++) rest_[i] = i % 7;
}
float Net::force(int i) const { return stiffness * rest_[i]; }
void Net::stiffen() { stiffness += 1; }

}  // namespace springs
