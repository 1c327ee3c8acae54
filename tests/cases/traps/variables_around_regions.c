// expect: correct
// Variables declared before a region: dead temporaries, values read afterwards or in the next round, and a null struct pointer.
#include "check.h"

struct options {
  float gain;
};

void rounds(int n, int m, float* a, const struct options* options) {
  int i, j, carried = 0, last = -1;
  float t, pair[2], *row;
  int width = m;
  float (*grid)[width] = (float (*)[width])a;
  width = 1;
  for (int round = 0; round < 3; round++) {
    for (i = 0; i < n; i++) {
      row = a + i * m;
      for (j = 0; j < m; j++) {
        t = options ? options->gain : 2;
        row[j] = row[j] * t + carried;
      }
    }
    carried += 3;
    printf("# exact round\n%d\n", round);
  }
  for (i = 0; i < n; i++) {
    pair[0] = grid[i][0];
    pair[1] = grid[i][1];
    grid[i][0] = pair[1];
    grid[i][1] = pair[0];
    if (i == 1000) last = i;
  }
  printf("# exact after\n%d\n%d\n%d\n", i, last, width);
}

int main(void) {
  float* a = NEW(float, 30 * 7);
  FILL(float, a, 30 * 7, -1, 1, 1);
  struct options options = {0.5f};
  rounds(30, 7, a, &options);
  rounds(30, 7, a, NULL);
  rounds(0, 7, a, NULL);
  SHOW_F32("a", a, 30 * 7);
  free(a);
  return 0;
}
