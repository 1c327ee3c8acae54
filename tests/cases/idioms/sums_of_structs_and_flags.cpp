// expect: parallel
// Reductions spelled through a value type's operators, through &= and |= on bools, and in do-while loops that run at least once.
#include "check.h"

struct Point {
  float x, y;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }

#pragma heddle
void total(int n, const Point* points, Point& out) {
  Point sum{1, 2};
  for (int i = 0; i < n; ++i)
    sum = sum + points[i];
  out = sum;
}

#pragma heddle
int flags(int n, const float* x, float limit) {
  bool all_below = true, any_above = false;
  for (int i = 0; i < n; ++i) {
    all_below &= x[i] < limit;
    any_above |= x[i] > limit;
  }
  return 2 * all_below + any_above;
}

#pragma heddle
void at_least_once(int n, const float* x, float* out) {
  float low = 9;
  int i = 0, j = n;
  do
    low = x[i] < low ? x[i] : low;
  while (++i < n);
  do {
    out[j + 3] += 1;
    j -= 2;
  } while (j >= 1);
  out[0] = low, out[1] = i, out[2] = j;
}

int main() {
  const int sizes[] = {0, 1, 2, 700};
  for (int n : sizes) {
    float *x = NEW(float, 2 * n + 2), *out = NEW(float, n + 4);
    FILL(float, x, 2 * n + 2, 0, 1, n);
    FILL(float, out, n + 4, 0, 1, 1);
    Point sum;
    total(n, reinterpret_cast<Point*>(x), sum);
    SHOW_F32("sum", &sum, 2);
    const int found[] = {flags(n, x, 0.9f), flags(n, x, 2)};
    SHOW_INT(int, "flags", found, 2);
    at_least_once(n, x, out);
    SHOW_BITS(float, "once", out, n + 4);
    free(x), free(out);
  }
  return 0;
}
