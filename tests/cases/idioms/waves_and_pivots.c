// expect: parallel
// Nests in which no loop is parallel as written. Integers show any change of order.
#include "check.h"

#pragma heddle
void edit_distance(int m, int n, int pitch, const char* a, const char* b, int* cost) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      int best = cost[(i - 1) * pitch + j - 1] + (a[i - 1] != b[j - 1]);
      if (cost[(i - 1) * pitch + j] + 1 < best) best = cost[(i - 1) * pitch + j] + 1;
      if (cost[i * pitch + j - 1] + 1 < best) best = cost[i * pitch + j - 1] + 1;
      cost[i * pitch + j] = best;
    }
}

#pragma heddle
void sweep_in_place(int steps, int n, unsigned* x) {
  for (int t = 0; t < steps; t++)
    for (int i = n - 2; i > 0; i--) x[i] = 3 * x[i - 1] + 5 * x[i] + 7 * x[i + 1];
}

#pragma heddle
void substitute(int n, const unsigned* lower, unsigned* x) {
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < row; column++) x[row] = 3 * x[row] - lower[row * n + column] * x[column];
    x[row] ^= x[row] >> 7;
  }
}

#pragma heddle
void close_paths(int n, unsigned* reach) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++)
        reach[from * n + to] += reach[from * n + via] * reach[via * n + to] + 1;
}

#pragma heddle
void cheapest_splits(int n, unsigned* best) {
  for (int first = n - 1; first >= 0; first--)
    for (int last = first + 1; last < n; last++)
      for (int cut = first; cut < last; cut++)
        best[first * n + last] = 3 * best[first * n + last] + best[first * n + cut] * best[(cut + 1) * n + last];
}

int main(void) {
  const int sizes[] = {0, 1, 2, 5, 37};
  for (int s = 0; s < 5; s++) {
    const int n = sizes[s], cells = (n + 4) * (n + 4);
    char* text = NEW(char, 2 * n + 3);
    int* cost = NEW(int, cells);
    unsigned *x = NEW(unsigned, cells), *y = NEW(unsigned, cells);
    FILL(char, text, 2 * n + 3, 0, 4, 1);
    FILL(int, cost, cells, 0, 20, 2);
    FILL(unsigned, x, cells, 0, 1000, 3);
    FILL(unsigned, y, cells, 0, 1000, 4);
    edit_distance(n + 3, n, n + 2, text, text + n + 3, cost);
    edit_distance(n, n, n / 2, text, text, cost);  // Rows that run into one another.
    SHOW_INT(int, "cost", cost, cells);
    sweep_in_place(9, n, x);
    substitute(n, y, x);
    substitute(n, x + 1, x);  // Arrays that overlap.
    SHOW_INT(unsigned, "x", x, cells);
    close_paths(n, y);
    SHOW_INT(unsigned, "reach", y, cells);
    cheapest_splits(n, y);
    SHOW_INT(unsigned, "best", y, cells);
    free(text), free(cost), free(x), free(y);
  }
  return 0;
}
