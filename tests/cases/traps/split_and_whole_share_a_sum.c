// expect: parallel
// The split nest keeps `least` in a variable, and the launcher's other branch in device memory.
#include "check.h"

#pragma heddle
void lower_rows(int n, int m, int pitch, const int* b, int* row, int* a) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) row[j] = (i + 1) % n ^ j;
    int least = 0;
    for (int j = 0; j < m; j++)
      if (row[j] * b[i * pitch + j] < least) least = row[j] * b[i * pitch + j];
    for (int j = 1; j < m - 1; j++) a[i * m + m - 1 - j] = -least;
  }
}

int main(void) {
  const int n = 37, m = 70;
  int *b = NEW(int, n * m), *row = NEW(int, m), *a = NEW(int, n * m);
  FILL(int, b, n * m, -9, 9, 1);
  FILL(int, a, n * m, -9, 9, 1);
  lower_rows(n, m, m, b, row, a);
  SHOW_INT(int, "apart", a, n * m);
  lower_rows(n, m, m, a, row, a);
  SHOW_INT(int, "in_place", a, n * m);
  SHOW_INT(int, "row", row, m);
  return 0;
}
