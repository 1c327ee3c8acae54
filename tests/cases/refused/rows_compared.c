// expect: refused 8
// How far apart two rows lie is lost when they are copied to the device.
#include "check.h"

#pragma heddle
void measure_rows(int rows, float** row, long* length) {
  for (int r = 0; r < rows; r++)
    length[r] = row[r + 1] - row[r];
}

int main(void) {
  float cells[9], *row[3] = {cells, cells + 2, cells + 9};
  long length[2];
  measure_rows(2, row, length);
  printf("%ld %ld\n", length[0], length[1]);
  return 0;
}
