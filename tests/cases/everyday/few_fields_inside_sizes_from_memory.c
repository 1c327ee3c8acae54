// expect: throughout
// threads: 1000
// As written only the loop over a cell's fields can be counted, and five threads are not enough.
#include "check.h"

#pragma heddle
void copy_fields(const int* sizes, const double (*from)[16][5], double (*to)[16][5]) {
  for (int j = 0; j <= sizes[1] - 1; j++)
    for (int i = 0; i <= sizes[0] - 1; i++)
      for (int m = 0; m < 5; m++) to[j][i][m] = from[j][i][m];
}

int main(void) {
  static double from[200][16][5], to[200][16][5];
  const int sizes[] = {15, 200};
  FILL(double, from, 200 * 16 * 5, -1, 1, 1);
  copy_fields(sizes, from, to);
  SHOW_F64("to", to, 200 * 16 * 5);
  return 0;
}
