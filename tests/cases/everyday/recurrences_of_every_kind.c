// expect: throughout
// Linear recurrences: smoothing, discounting backwards, second order, resets, and integers that wrap.
#include <math.h>
#include "check.h"

#pragma heddle
float smooth(int n, float rate, float level, const float* x, float* y) {
  for (int i = 0; i < n; i++) {
    level += rate * (x[i] - level);
    y[i] = level;
  }
  return level;
}

#pragma heddle
void returns(int n, double gamma, const char* done, const double* reward, double* value) {
  double ahead = 0;
  for (int t = n - 1; t >= 0; t--) {
    if (done[t]) ahead = 0;
    ahead = reward[t] + gamma * ahead;
    value[t] = ahead;
  }
}

#pragma heddle
void resonate(int n, const double* x, double* y) {
  for (int i = 2; i < n; i++) y[i] = x[i] + 1.6 * y[i - 1] - 0.8 * y[i - 2];
}

#pragma heddle
void eliminate(int n, const double* lower, const double* pivot, double* x) {
  for (int i = 1; i < n; i++) x[i] = (x[i] - lower[i] * x[i - 1]) / pivot[i];
}

#pragma heddle
void fill_gaps(int n, const float* x, float* y) {
  float last = -0.0f;
  for (int i = 0; i < n; i++) {
    if (x[i] > 0.97f) last = x[i];
    y[i] = last;
  }
}

#pragma heddle
unsigned hash(int n, const char* text) {
  unsigned h = 5381;
  for (int i = 0; i < n; i++) h = (h << 5) + h + text[i];
  return h;
}

#pragma heddle
void noise(int n, uint64_t seed, float* y) {
  for (int i = 0; i < n; i++) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    y[i] = (seed >> 40) / 16777216.f;
  }
}

#pragma heddle
void grow(int n, const float* gain, const float* add, float* x) {
  for (int i = 1; i < n; i++) x[i] = gain[i] * x[i - 1] + add[i];
}

// Where the parts' own gains would overflow, underflow or cancel, and the C's values do not.
static void extremes(int n, float start, float early, float late, float add) {
  float *gain = NEW(float, n), *more = NEW(float, n), *x = NEW(float, n);
  for (int i = 0; i < n; i++) gain[i] = i < 20 ? early : i < 39 ? late : 1, more[i] = i < 20 ? add : 0;
  x[0] = start;
  grow(n, gain, more, x);
  SHOW_BITS(float, "extremes", x, n);
  free(gain), free(more), free(x);
}

static void trial(int n) {
  float *x = NEW(float, n), *y = NEW(float, n);
  double *a = NEW(double, n), *b = NEW(double, n), *c = NEW(double, n);
  char* done = NEW(char, n);
  FILL(float, x, n, 0, 1, 1); FILL(double, a, n, 0, 1, 2); FILL(double, b, n, 1, 2, 3); FILL(double, c, n, 0, 1, 4);
  for (int i = 0; i < n; i++) done[i] = i % 201 == 17;
  const float level = smooth(n, 0.05f, 3, x, y);
  SHOW_F32("smooth", y, n); SHOW_F32("level", &level, 1);
  smooth(n, 0.5f, 0, y, y);
  smooth(n - 2, 0.25f, 0, y + 2, y);
  SHOW_F32("in place", y, n);
  fill_gaps(n, x, y);
  SHOW_BITS(float, "filled", y, n);
  noise(n, 7, y);
  SHOW_BITS(float, "noise", y, n);
  resonate(n, a, c);
  SHOW_F64("resonate", c, n);
  eliminate(n, a, b, c);
  SHOW_F64("eliminate", c, n);
  returns(n, 0.99, done, a, c);
  returns(n - 1, 0.5, done, c, c + 1);
  SHOW_F64("returns", c, n);
  const unsigned h = hash(n, done);
  SHOW_INT(unsigned, "hash", &h, 1);
  free(x), free(y), free(a), free(b), free(c), free(done);
}

int main(void) {
  trial(5);
  trial(1303);
  extremes(900, 0x1p100f, 0x1p-10f, 0x1p10f, 0);
  extremes(900, 0x1p-100f, 0x1p10f, 0x1p-10f, 0);
  extremes(900, 1, 4, 0.25f, -3);
  extremes(900, 0, 0x1p30f, -1, 0);
  extremes(900, INFINITY, 0.5f, 0.5f, 1);
  return 0;
}
