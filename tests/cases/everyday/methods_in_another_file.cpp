// expect: throughout
// Methods, constructors, operators, overloads and an explicit instantiation from another file.
// with: parts/springs.cpp
#include "check.h"
#include "parts/springs.h"
using namespace springs;

namespace {
float stiffness = 10;
float square(float x) { return x * x * x; }
}  // namespace

#pragma heddle
void pull(int n, const Net& net, const float* x, float* out) {
  for (int i = 0; i < n; i++) {
    const Point p = Point(x[i], 1) + Point(square(x[i]), stiffness);
    out[i] = clamped(net.force(i), 9.0f) * length(p) + length(-x[i]);
  }
}

int main() {
  constexpr int n = 300;
  float x[n], out[n];
  FILL(float, x, n, -2, 2, 1);
  const Net net(n);
  Net::stiffen();
  pull(n, net, x, out);
  SHOW_F32("pull", out, n);
}
