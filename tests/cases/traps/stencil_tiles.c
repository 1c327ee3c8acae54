// expect: parallel
// Stencils of several shapes, on grids that fill no tile, one tile, and several with a cut one.
#include "check.h"

#pragma heddle
void lopsided(int n, const int* in, int* out) {
  for (int i = 3; i < n - 9; i++)
    out[i] = in[i - 3] + 2 * in[i] + 3 * in[i + 1] - in[i + 9];
}

#pragma heddle
void window(int rows, int cols, const int* in, const int* weights, int* out) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 2; j < cols - 2; j++) {
      int sum = 0;
      for (int u = -1; u <= 1; u++)
        for (int v = -2; v <= 2; v++) {
          int cell = in[(i + u) * cols + j + v];
          sum += weights[(u + 1) * 5 + v + 2] * cell;
        }
      out[i * cols + j] = sum;
    }
}

#pragma heddle
void edges(int rows, int cols, const uint8_t* in, uint8_t* out) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++)
      out[i * cols + j] = (uint8_t)(in[(i - 1) * cols + j - 1] - in[(i - 1) * cols + j + 1] + in[(i + 1) * cols + j]);
}

#pragma heddle
void leapfrog(int rows, int cols, const int* now, const int* before, int* next, int* sign) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      int at = i * cols + j;
      if (i > 0 && i < rows - 2 && j > 0)
        next[at] = now[at - cols] + now[at + 2 * cols] + now[at - 1] + now[at] - before[at];
      else
        next[at] = 0;
      sign[at] = now[at] < 0;
    }
}

#pragma heddle
void relax(int planes, int rows, int cols, const double in[planes][rows][cols], double out[planes][rows][cols]) {
  for (int i = 1; i < planes - 1; i++)
    for (int j = 0; j < rows - 1; j++)
      for (int k = 1; k < cols; k++)
        out[i][j][k] += in[i - 1][j][k] + in[i + 1][j][k] + in[i][j][k] - in[i][j + 1][k] + in[i][j][k - 1];
}

static void check(int planes, int rows, int cols) {
  const int n = rows * cols;
  int *in = NEW(int, n), *out = NEW(int, n), *sign = NEW(int, n), weights[15];
  uint8_t *image = NEW(uint8_t, n), *found = NEW(uint8_t, n);
  double *from = NEW(double, planes * n), *to = NEW(double, planes * n);
  FILL(int, in, n, -99, 99, 1);
  FILL(int, out, n, -99, 99, 2);
  FILL(int, weights, 15, -9, 9, 3);
  FILL(uint8_t, image, n, 0, 256, 4);
  FILL(uint8_t, found, n, 0, 256, 5);
  for (int i = 0; i < planes * n; i++)
    from[i] = i * 7 % 101, to[i] = i % 13;
  lopsided(n, in, out);
  SHOW_INT(int, "line", out, n);
  window(rows, cols, in, weights, out);
  SHOW_INT(int, "window", out, n);
  leapfrog(rows, cols, in, out, out, sign);
  SHOW_INT(int, "next", out, n);
  SHOW_INT(int, "sign", sign, n);
  edges(rows, cols, image, found);
  SHOW_INT(uint8_t, "edges", found, n);
  relax(planes, rows, cols, (const double(*)[rows][cols])from, (double(*)[rows][cols])to);
  SHOW_BITS(double, "relaxed", to, planes * n);
  free(in), free(out), free(sign), free(image), free(found), free(from), free(to);
}

int main(void) {
  const int sizes[][3] = {{1, 1, 1}, {3, 3, 5}, {4, 10, 7}, {7, 21, 38}, {5, 12, 301}};
  for (int s = 0; s < 5; s++)
    check(sizes[s][0], sizes[s][1], sizes[s][2]);
  return 0;
}
