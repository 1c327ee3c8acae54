// expect: correct
// Rows that repeat, or run into one another, a flat array, a global or their own subscripts.
#include "check.h"

#pragma heddle
void blend(int rows, int cols, int** in, int** out, int* last) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) out[r][c] = (3 * out[r][c] + in[r][c] + last[c] + r) % 1009;
}

#pragma heddle
void count_into(int rows, int cols, int** at, int** count) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) count[r][at[r][c] % cols] += 1;
}

int step = 3;

#pragma heddle
void add_step(int rows, int** out) {
  for (int r = 0; r < rows; r++) out[r][0] += step;
}

int main(void) {
  int cell = 1, *with_step[2] = {&step, &cell};
  add_step(2, with_step);
  printf("%d %d\n", step, cell);

  enum { rows = 7, cols = 33, cells = 3 * rows * cols };
  int *block = NEW(int, cells), *in[rows], *out[rows];
  // Where the output starts, its pitch, the input's pitch, and where the flat array lies.
  const int layouts[][4] = {{rows * cols, cols, cols, 2 * rows * cols},
                            {rows * cols, cols, 0, 2 * rows * cols},
                            {rows * cols, 0, cols, 2 * rows * cols},
                            {rows * cols, cols - 1, cols, 2 * rows * cols},
                            {1, cols, cols, 2 * rows * cols},
                            {rows * cols, cols, cols, (rows + 2) * cols + 5}};
  for (int k = 0; k < 6; k++) {
    for (int i = 0; i < cells; i++) block[i] = i * 7 % 101;
    for (int r = 0; r < rows; r++)
      out[r] = block + layouts[k][0] + r * layouts[k][1], in[r] = block + r * layouts[k][2];
    blend(rows, cols, in, out, block + layouts[k][3]);
    count_into(rows, cols, in, out);
    long sum = 0;
    for (int i = 0; i < cells; i++) sum = (sum * 31 + block[i]) % 1000003;
    printf("%ld\n", sum);
  }
  free(block);
  return 0;
}
