// expect: throughout
// threads: 64
// Each line passes through scratch in an order that no affine proof covers.
#include "check.h"

#pragma heddle
void hadamard(int lines, int n, const float* x, float* y, float* work) {
  for (int line = 0; line < lines; line++) {
    for (int i = 0; i < n; i++) work[i] = x[line * n + i];
    for (int half = 1; half < n; half *= 2)
      for (int pair = 0; pair < n / 2; pair++) {
        int low = pair / half * 2 * half + pair % half;
        float a = work[low], b = work[low + half];
        work[low] = a + b, work[low + half] = a - b;
      }
    for (int i = 0; i < n; i++) y[line * n + i] = work[i];
  }
}

// The second buffer is filled only by the stages, and its first cell by nobody.
#pragma heddle
void stockham(int planes, int rows, const int* stages, int* cube, int* ping, int* pong) {
  for (int z = 0; z < planes; z++)
    for (int r = 0; r < rows; r++) {
      int bits = stages[0];
      for (int i = 0; i < 16; i++) ping[i] = cube[(z * 16 + i) * rows + r];
      for (int s = 0; s < bits; s++) {
        for (int i = 0; i < 8; i++) {
          int to = 1 + ((i >> s) << (s + 1)) + (i & ((1 << s) - 1));
          pong[to] = ping[i] + ping[i + 8] + pong[0];
          pong[to + (1 << s)] = ping[i] - ping[i + 8];
        }
        for (int i = 0; i < 16; i++) ping[i] = pong[i + 1];
      }
      for (int i = 0; i < 16; i++) cube[(z * 16 + i) * rows + r] = ping[i];
    }
}

#pragma heddle
void bitonic_medians(int windows, int n, const int* x, int* median, int* keys) {
  for (int w = 0; w < windows; w++) {
    for (int i = 0; i < n; i++) keys[2 * i] = x[w + i];
    for (int k = 2; k <= n; k <<= 1)
      for (int j = k >> 1; j > 0; j >>= 1)
        for (int i = 0; i < n; i++) {
          int other = i ^ j;
          if (other > i && (keys[2 * i] > keys[2 * other]) == ((i & k) == 0)) {
            int kept = keys[2 * i];
            keys[2 * i] = keys[2 * other];
            keys[2 * other] = kept;
          }
        }
    median[w] = keys[n];
  }
}

int main(void) {
  enum { lines = 96, n = 16 };
  float *x = NEW(float, lines* n), *y = NEW(float, lines* n), *work = NEW(float, n);
  int *cube = NEW(int, lines* n), *ping = NEW(int, 2 * n), *pong = NEW(int, n + 1);
  int *median = NEW(int, lines), stages = 4;
  for (int i = 0; i < lines * n; i++) x[i] = (float)(cube[i] = i * 37 % 101);
  for (int i = 0; i < 2 * n; i++) ping[i] = -i;
  pong[0] = 7;
  hadamard(lines, n, x, y, work);
  hadamard(lines, n, y, y, work);
  SHOW_F32("y", y, lines * n);
  SHOW_F32("work", work, n);
  stockham(8, 12, &stages, cube, ping, pong);
  SHOW_INT(int, "cube", cube, lines* n);
  SHOW_INT(int, "pong", pong, n + 1);
  bitonic_medians(lines, n, cube, median, ping);
  SHOW_INT(int, "median", median, lines);
  SHOW_INT(int, "keys", ping, 2 * n);
  free(x), free(y), free(work), free(cube), free(ping), free(pong), free(median);
  return 0;
}
