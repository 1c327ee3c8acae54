// expect: parallel
// Running values of narrow and mixed types, in ragged rows, under branches and inside other loops.
#include <math.h>
#include <stdbool.h>

#include "check.h"

#pragma heddle
void narrow(int n, const int* x, uint8_t* wrapped, bool* seen, float* mixed, int8_t* least) {
  uint8_t sum = 250;
  bool any = false;
  float total = 0, top = NAN;
  int8_t low = 100;
  for (int i = 0; i < n; i++) {
    wrapped[i] = sum += x[i];
    seen[i] = any;
    any |= x[i] == 5 && i > n / 2;
    total += 0.5 * x[i];
    top = fmaxf(top, x[i] + i / 1000);
    mixed[i] = total + top;
    const int8_t level = x[i] - i / 300;
    if (level < low) low = level;
    least[i] = low;
  }
}

#pragma heddle
void fixed_length(const int* x, int* y) {
  for (int i = 0; i < 100; i++) {
    const int twice = 2 * x[i];
    if (i == 0) y[i] = -twice;
    else y[i] = y[i - 1] + twice;
  }
}

#pragma heddle
void ragged(int rows, const int* restrict start, const int* restrict x, int* restrict y) {
#pragma heddle parallel
  for (int r = 0; r < rows; r++) {
    int sum = 0;
    for (int k = start[r]; k < start[r + 1]; k++) y[k] = sum += x[k];
  }
}

#pragma heddle
void segments(int rows, int parts, int cols, const int* x, int* y, int* ends) {
  for (int r = 0; r < rows; r++) {
    int sum = 0;
    for (int p = 0; p < parts; p++) {
      if (x[(r * parts + p) * cols] == 0) continue;
      for (int c = 0; c < cols; c++) y[(r * parts + p) * cols + c] = sum += x[(r * parts + p) * cols + c];
      sum /= 2;
    }
    ends[r] = sum;
  }
}

#pragma heddle
void again_and_again(int times, int n, unsigned* x, unsigned* y, unsigned* count) {
  unsigned odd = 0;
  for (int t = 0; t < times; t++) {
    for (int i = 1; i < n; i++) x[i] += x[i - 1];
    for (int i = 0; i < n; i++) {
      if (x[i] & 1) odd++;
      y[i] += odd;
    }
  }
  *count = odd;
}

#pragma heddle
void fields(int n, const int* pairs, int* triples) {
  int left = 0, right = 0;
  for (int i = 0; i < n; i++) {
    triples[3 * i] = left += pairs[2 * i];
    triples[3 * i + 2] = right -= pairs[2 * i + 1];
  }
}

#define SHOW_DIGEST(name, p, n)                                           \
  do {                                                                    \
    double digest = 0;                                                    \
    for (long i = 0; i < (n); i++) digest += (p)[i] * check_random(9, i); \
    SHOW_BITS(double, name, &digest, 1);                                  \
  } while (0)

int main(void) {
  const int lengths[] = {1, 103, 1031, 17003};
  for (int s = 0; s < 4; s++) {
    const int n = lengths[s];
    int *x = NEW(int, n), *y = NEW(int, n), ends[3] = {0};
    uint8_t* wrapped = NEW(uint8_t, n);
    bool* seen = NEW(bool, n);
    float* mixed = NEW(float, n);
    int8_t* least = NEW(int8_t, n);
    FILL(int, x, n, 0, 6, 1);
    FILL(int, y, n, -9, 0, 2);
    narrow(n, x, wrapped, seen, mixed, least);
    SHOW_DIGEST("wrapped", wrapped, n);
    SHOW_DIGEST("seen", seen, n);
    SHOW_DIGEST("mixed", mixed, n);
    SHOW_DIGEST("least", least, n);
    if (n >= 100) fixed_length(x, y);
    SHOW_DIGEST("fixed length", y, n);
    const int start[] = {0, n / 7, n / 7, n};
    ragged(3, start, x, y);
    SHOW_DIGEST("ragged", y, n);
    if (n >= 15) segments(3, 5, n / 15, x, y, ends);
    SHOW_DIGEST("segments", y, n);
    SHOW_INT(int, "ends", ends, 3);
    fields(n / 3, x, y);
    SHOW_DIGEST("fields", y, n);
    unsigned count;
    again_and_again(2, n, (unsigned*)x, (unsigned*)y, &count);
    SHOW_DIGEST("again", y, n);
    SHOW_INT(unsigned, "count", &count, 1);
    free(x), free(y), free(wrapped), free(seen), free(mixed), free(least);
  }
  return 0;
}
