// expect: parallel
// With MAX(m, v) as a macro, a NaN replaces the maximum and is replaced by whatever comes next, and the last of equal zeros wins.
#include <math.h>

#include "check.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

#pragma heddle
void extremes(int n, const float* x, float* out) {
  float high = out[0], low = out[1];
  for (int i = n - 1; i >= 0; i--) {
    high = MAX(high, x[i]);
    low = low <= x[i] ? low : x[i];
  }
  out[0] = high;
  out[1] = low;
}

#pragma heddle
int loudest(int n, const float* x) {
  int at = 0;
  for (int i = 1; i < n; i++)
    if (fabsf(x[at]) < fabsf(x[i])) at = i;
  return at;
}

// The C may leave the cell alone.
#pragma heddle
void highest_of_few(int n, const float* x, float* high) {
  for (int i = 0; i < n; i++)
    if (i % 1024 == 2) *high = MAX(*high, x[i]);
}

// Neither of these can read its terms again.
#pragma heddle
void drain(int n, float* x, float* out) {
  float high = out[0], sum = 0;
  int last = -1;
  for (int i = 0; i < n; i++) {
    high = MAX(high, x[i]);
    sum += x[i] > 990 ? x[i] : 0;
    if (x[i] > 500) last = i;
    x[i] = 1;
  }
  out[0] = high, out[1] = sum + last;
}

#pragma heddle
void drain_rows(int rows, int cols, float* x, float* low) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) {
      *low = *low < x[r * cols + c] ? *low : x[r * cols + c];
      x[r * cols + c] = 2;
    }
}

int main(void) {
  const int sizes[] = {0, 1, 3, 257, 3001, 300007};
  for (int s = 0; s < 6; s++)
    for (int mode = 0; mode < 4; mode++) {
      int n = sizes[s];
      float *x = NEW(float, n), out[2] = {mode == 3 ? NAN : -1, 2000};
      for (int i = 0; i < n; i++)
        x[i] = mode == 2 ? (check_random(s, i) < 0.5 ? 0.0f : -0.0f) : (float)(int)(check_random(s, i) * 999);
      if (n > 0 && mode == 1) x[n / 300] = x[n / 2] = NAN;
      if (n > 0 && mode == 0 && s % 2) x[0] = NAN;
      extremes(n, x, out);
      SHOW_BITS(float, "extremes", out, 2);
      int at = loudest(n, x);
      SHOW_INT(int, "at", &at, 1);
      highest_of_few(n, x, out);
      SHOW_BITS(float, "highest_of_few", out, 1);
      if (s % 2) drain(n, x, out);
      else drain_rows(n / 3, 3, x, out);
      SHOW_BITS(float, "drained", out, 2);
      free(x);
    }
  return 0;
}
