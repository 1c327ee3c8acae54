#include "rows.h"

/* Takes from each row its mean. */
void center(int rows, real* x) {
  for (int r = 0; r < rows; r++) {
    real sum = 0;
    for (int c = 0; c < COLS; c++) sum += x[r * COLS + c];
    for (int c = 0; c < COLS; c++) x[r * COLS + c] -= sum / COLS;
  }
}
