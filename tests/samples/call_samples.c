// Follows the text of saxpy, sgemm and softmax. It reaches whole and partial tiles, shifted
// vectors, and each of softmax's kernels for rows.
#include "check.h"

int main(void) {
  enum { cells = 60000 };
  float* x = NEW(float, cells);
  float* y = NEW(float, cells);
  float* z = NEW(float, cells);
  FILL(float, x, cells, -1, 1, 1);
  FILL(float, y, cells, -1, 1, 2);

  sgemm(67, 131, 69, x, y, z);
  SHOW_F32("odd product", z, 67 * 131);
  sgemm(68, 132, 96, x, y, z);
  SHOW_F32("aligned product", z, 68 * 132);

  saxpy(1031, 0.5f, x + 1, y + 2);
  SHOW_F32("saxpy", y, 1040);

  const int shapes[][2] = {{70, 7}, {5, 301}, {1, 9001}, {1, cells - 1}};
  for (int at = 0; at < 4; at++) {
    softmax(shapes[at][0], shapes[at][1], x, z);
    SHOW_F32("softmax", z, shapes[at][0] * shapes[at][1]);
  }
  return 0;
}
