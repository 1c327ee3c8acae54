// Each line with a loop ends in what `heddle explain` must say: verdict, who runs it, reductions.
#include <math.h>
#include <stdio.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)

void fused(int n, const float* x, float* y, float* sum) {
  for (int i = 0; i < n; i++) y[i] = 2 * x[i];  // => parallel threads
  for (int k = 0; k < n; k++) *sum += y[k];     // => reduction threads sum:+
}

void reordered(int n, const float* a, const float* b, float* c) {
  for (int i = 0; i < n; i++) {                    // => parallel threads
    for (int j = 0; j < n; j++) c[i * n + j] = 0;  // => parallel threads
    for (int p = 0; p < n; p++)                    // => reduction tiles c:+
      for (int j = 0; j < n; j++)                  // => parallel threads
        c[i * n + j] += a[i * n + p] * b[p * n + j];
  }
}

void rows(int m, int n, float* x) {
  for (int r = 0; r < m; r++) {  // => parallel threads
    float top = 0;
    for (int c = 0; c < n; c++) top = fmaxf(top, x[r * n + c]);  // => reduction team top:max
    for (int c = 0; c < n; c++) x[r * n + c] /= top;             // => parallel team
  }
}

void columns(int m, int n, const int* x, int* low, int* y) {
  for (int c = 0; c < n; c++) {  // => parallel threads
    int at = 0, best = x[c];
    for (int r = 1; r < m; r++)  // => reduction each_thread best:min at:argmin
      if (x[r * n + c] < best) best = x[r * n + c], at = r;
    low[c] = at;
    for (int r = 1; r < m; r++)  // => serial each_thread
      y[r * n + c] = y[(r - 1) * n + c] * at + 1;
  }
}

void sliced(int m, int n, const float* x, float* across, float* down) {
  for (int r = 0; r < m; r++)      // => parallel threads; reduction each_thread down:+
    for (int c = 0; c < n; c++) {  // => reduction team across:+; parallel threads
      across[r] += x[r * n + c];
      down[c] += x[r * n + c];
    }
}

void running(int n, const int* x, int* y) {
  for (int i = 1; i < n; i++) y[i] = y[i - 1] ^ x[i];  // => scan team y:^
}

void bins(int n, const unsigned char* x, int* restrict counts) {
  for (int i = 0; i < n; i++) counts[x[i]]++;  // => reduction threads counts:atomic+
}

void recurrence(int n, float* x) {
  for (int i = 2; i < n; i++) {  // => serial one_thread
    const float before = x[i - 2];
    x[i] = sqrtf(before);
  }
}

void steps(int times, int n, float* x, float* y) {
  for (int t = 0; t < times; t++) {                    // => serial launcher
    for (int i = 1; i < n; i++) y[i] = x[i - 1] + 1;   // => parallel threads
    for (int i = n - 1; i > 0; i--) x[i] = y[i - 1];   // => parallel threads
  }
}

int search(int n, int* x) {
  for (int i = 0; i < n; i++)  // => serial one_thread
    if ((x[i + 1] *= x[i] + 1) == 0) return i;
  return n;
}

void restated(const int* size, int* x) {
  for (int i = 0; i < size[0]; i++)  // => parallel threads
    x[i] = 2 * i;
}

void needless(int n, float* x) {
  int twice = 0;
  for (int i = 0; i < n; i++) twice += 2;  // => removed nobody
  if (0) {
    while (n--) x[n] = 0;  // => removed nobody
  }
  EACH(r, n) EACH(c, twice) x[r * twice + c] = 1;  // => parallel threads
  do {
    x[0] = 0;
  } while (0);
}

void cleared(int n, int* x) {
  memset(x, 0, n * sizeof *x);       // => parallel threads
  memmove(x, x + 3, n * sizeof *x);  // => parallel threads
}

void logged(int times, int n, float* x) {
  for (int t = 0; t < times; t++) {                // => host host
    for (int i = 0; i < n; i++) x[i] *= 2;         // => parallel threads drop-in
    for (int i = 0; i < n; i++) printf("%f", x[i]);  // => host host
  }
}

int main(void) {
  static float x[64];
  for (int i = 0; i < 64; i++) x[i] = i;  // => parallel threads drop-in
  recurrence(64, x);
  while (getchar() != EOF) {  // => host host
  }
}

void waves(int n, float* a) {
  for (int i = 1; i < n; i++)  // => reordered threads
    for (int j = 1; j < n; j++)  // => reordered threads
      a[i * n + j] = a[(i - 1) * n + j] / a[i * n + j - 1];
}
