// expect: parallel
// Functions of numbers that are called from several places, which the kernels call by name. Some of
// their arguments change, or must not be read, between the places where they are used.
#include <cmath>
#include "check.h"

static float bias = 0.25f;

static float smooth(float low, float high, float x) {
  float t = (x - low) / (high - low);
  if (t < 0) t = 0;
  if (t > 1) t = 1;
  return t * t * (3 - 2 * t) + bias;
}

static float limit(float a, float b) {
  if (a * b <= 0) return 0;
  if (std::fabs(a) < std::fabs(b)) return a;
  return b;
}

static int collatz(unsigned x) {
  int steps = 0;
  while (x > 1) x = x % 2 ? 3 * x + 1 : x / 2, steps++;
  return steps;
}

template <typename T>
T mix(T a, T b, T t) { return a + t * (b - a); }

namespace mine {
float tanhf(float x) { return 2 * ::tanhf(x / 2); }
}

#pragma heddle
void shade(int n, const float* x, float* y, double* z, int* steps) {
  for (int i = 0; i < n; i++) {
    float old = y[i];
    const float ramp = smooth(0, 1, old), span = x[i] - old;
    y[i] = smooth(-1, 2, x[i]);
    old += mine::tanhf(x[i]) + mine::tanhf(y[i]);
    y[i] += ramp + old + 0.5f * span + (i + 1 < n ? limit(x[i + 1], old) : limit(old, 2));
    z[i] = mix<double>(z[i], 1, 0.5) + mix<double>(2, z[i], x[i]) + mix(old, 1.f, mix(x[i], 3.f, old));
    steps[i] = collatz(i + 1) - collatz(steps[i] + 7);
  }
}

#pragma heddle
float total(int n, const float* x) {
  float sum = 0, most = 1;
  for (int i = 0; i < n; i++) sum += smooth(0, 1, x[i]) * smooth(0, 2, x[i]), most = std::fmax(most, x[i]);
  return sum / most;
}

int main() {
  constexpr int n = 301;
  float *x = NEW(float, n), *y = NEW(float, n);
  double* z = NEW(double, n);
  int* steps = NEW(int, n);
  FILL(float, x, n, -2, 2, 1); FILL(float, y, n, -2, 2, 2); FILL(double, z, n, 0, 1, 3);
  FILL(int, steps, n, 0, 900, 4);
  shade(n, x, y, z, steps);
  bias = 1;
  shade(n, y, y, z, steps);
  const float sum = total(n, x);
  SHOW_F32("y", y, n); SHOW_INT(int, "steps", steps, n); SHOW_F32("sum", &sum, 1);
  for (int i = 0; i < n; i++) y[i] = z[i];
  SHOW_F32("z", y, n);
  free(x), free(y), free(z), free(steps);
}
