// expect: parallel
// Five parallel loops, a triangle inside four, rows laid bottom-up and worked on in place, and two transposed inputs of different widths.
#include "check.h"

#pragma heddle
void number(int n, int m, int* a) {
  for (int v = 0; v < n; v++)
    for (int w = 1; w <= m; w++)
      for (int x = 0; x < m; x++)
        for (int y = 0; y < n; y++)
          for (int z = 0; z < m; z++)
            a[(((v * m + w - 1) * m + x) * n + y) * m + z] += v + 10 * w + 100 * x + 1000 * y + 10000 * z;
}

#pragma heddle
void triangles(int n, int m, int* a) {
  for (int v = 0; v < n; v++)
    for (int w = 0; w <= v; w++)
      for (int x = 0; x < m; x++)
        for (int y = x; y < m; y++)
          a[((v * n + w) * m + x) * m + y] -= v * w + y;
}

#pragma heddle
void darken(int rows, int cols, const uint8_t* from, int from_pitch, uint8_t* to, int to_pitch) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      to[r * to_pitch + c] = from[r * from_pitch + c] / 2;
}

#pragma heddle
void turn_both(int rows, int cols, const uint8_t* a, const double* b, const float* straight, float* out) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      out[r * cols + c] = (float)(a[c * rows + r] + b[c * rows + rows - 1 - r]) - straight[r * cols + c];
}

int main(void) {
  const int shapes[][2] = {{0, 2}, {1, 1}, {3, 4}, {2, 19}};
  for (int s = 0; s < 4; s++) {
    int n = shapes[s][0], m = shapes[s][1], cells = n * n * m * m * m;
    int* a = NEW(int, cells);
    FILL(int, a, cells, 0, 9, 1);
    number(n, m, a);
    triangles(n, m, a);
    SHOW_INT(int, "a", a, cells);
    free(a);
  }
  const int rows = 37, cols = 133, pitch = 141, size = (rows - 1) * pitch + cols;
  uint8_t *image = NEW(uint8_t, size), *flipped = NEW(uint8_t, size);
  FILL(uint8_t, image, size, 0, 256, 2);
  FILL(uint8_t, flipped, size, 0, 256, 3);
  darken(rows, cols, image, pitch, flipped + size - cols, -pitch);
  darken(rows, cols, flipped, pitch, flipped, pitch);
  darken(rows, cols, flipped, pitch, flipped, cols);
  SHOW_INT(uint8_t, "flipped", flipped, size);

  double* b = NEW(double, rows * cols);
  float* out = NEW(float, rows * cols);
  FILL(double, b, rows * cols, 0, 1, 4);
  FILL(float, out, rows * cols, 0, 1, 5);
  turn_both(rows, cols, image, b, out, out);
  SHOW_BITS(float, "turned", out, rows * cols);
  free(image), free(flipped), free(b), free(out);
  return 0;
}
