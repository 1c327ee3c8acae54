// expect: parallel
// Products at shapes that reach large and small tiles, a sum in parts, and a single row or column.
#include <math.h>

#include "check.h"

#pragma heddle
void scaled(int m, int n, int k, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] *= 3;
      for (int p = 0; p < k; p++)
        c[i * n + j] += 2 * a[i * k + p] * b[p * n + j];
    }
}

#pragma heddle
void turned(int m, int n, int k, const double* a, const double* b, double* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double best = c[j * m + i];
      for (int p = 0; p < k; p++)
        best = fmax(best, a[p * m + i] * fabs(b[j * k + p]));
      c[j * m + i] = best - c[j * m + i];
    }
}

#pragma heddle
void bytes(int m, int n, int k, const int8_t* a, const uint8_t* b, int* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int sum = j;
      for (int p = 0; p < k; p++)
        sum += a[i * k + p] * b[j * k + p];
      c[i * n + j] = sum;
    }
}

#pragma heddle
void words_and_bytes(int m, int n, int k, const int16_t* a, const int8_t* b, int8_t* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int p = 0; p < k; p++)
        sum += b[p * n + j] * a[i * k + p];
      c[i * n + j] = (int8_t)(sum >> 3);
    }
}

#pragma heddle
void words(int m, int n, int k, const int16_t* a, const int16_t* b, int* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * b[j * k + p];
}

// Whole numbers keep every sum exact, whatever its order.
#define FILL_WHOLE(T, p, n, seed) \
  for (long i = 0; i < (n); i++) (p)[i] = (T)((int)(200 * check_random(seed, i)) % 101 - 50)

#define TRY(function, A, B, C)                                   \
  do {                                                           \
    A* a = NEW(A, m * k);                                        \
    B* b = NEW(B, k * n);                                        \
    C* c = NEW(C, m * n);                                        \
    FILL_WHOLE(A, a, m * k, 1);                                  \
    FILL_WHOLE(B, b, k * n, 2);                                  \
    FILL_WHOLE(C, c, m * n, 3);                                  \
    function(m, n, k, a, b, c);                                  \
    uint64_t digest = 0;                                         \
    for (long i = 0; i < m * n; i++) digest = digest * 31 + (uint64_t)(int64_t)c[i]; \
    SHOW_INT(uint64_t, #function, &digest, 1);                   \
    free(a), free(b), free(c);                                   \
  } while (0)

int main(void) {
  const int shapes[][3] = {{2, 2, 0},      {1, 70, 300},  {70, 1, 300},   {33, 68, 70}, {36, 65, 132},
                           {5, 7, 4301},   {2497, 132, 68}, {68, 5001, 19}, {2500, 129, 3},
                           {129, 11652, 20}};
  for (int s = 0; s < 10; s++) {
    const int m = shapes[s][0], n = shapes[s][1], k = shapes[s][2];
    TRY(scaled, float, float, float);
    TRY(turned, double, double, double);
    TRY(bytes, int8_t, uint8_t, int);
    TRY(words_and_bytes, int16_t, int8_t, int8_t);
    TRY(words, int16_t, int16_t, int);
  }
  return 0;
}
