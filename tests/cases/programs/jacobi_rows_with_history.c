// expect: copies 249000
// Jacobi sweeps over double** rows until they converge, with a history of residuals and asserts on the result.
// A hand port moves 83,264 bytes: both grids and the source up, one grid down (20,736 each), and 8 bytes a step.
#include <assert.h>
#include <math.h>

#include "check.h"

enum { ROWS = 48, COLS = 54, MOST = 40 };

static double** new_grid(int rows, int cols) {
  double** grid = malloc(rows * sizeof *grid);
  assert(grid);
  grid[0] = calloc((size_t)rows * cols, sizeof **grid);
  assert(grid[0]);
  for (int r = 1; r < rows; r++) grid[r] = grid[r - 1] + cols;
  return grid;
}

static double sweep(double** to, double** from, double** source) {
  double worst = 0;
  for (int r = 1; r < ROWS - 1; r++)
    for (int c = 1; c < COLS - 1; c++) {
      to[r][c] = 0.25 * (from[r - 1][c] + from[r + 1][c] + from[r][c - 1] + from[r][c + 1] + source[r][c]);
      worst = fmax(worst, fabs(to[r][c] - from[r][c]));
    }
  return worst;
}

int main(void) {
  double **u = new_grid(ROWS, COLS), **v = new_grid(ROWS, COLS), **source = new_grid(ROWS, COLS);
  FILL(double, source[0], ROWS * COLS, -1, 1, 1);
  for (int c = 0; c < COLS; c++) u[0][c] = v[0][c] = 10;

  double history[MOST];
  int steps = 0;
  do {
    history[steps] = sweep(v, u, source);
    assert(isfinite(history[steps]) && u[0][steps] == 10);
    double** old = u;
    u = v;
    v = old;
  } while (history[steps++] > 1e-6 && steps < MOST);

  SHOW_F64("history", history, steps);
  for (int r = 0; r < ROWS; r++) SHOW_F64("row", u[r], COLS);
  return 0;
}
