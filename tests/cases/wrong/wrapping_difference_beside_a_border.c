// expect: parallel
// Unsigned arithmetic on data wraps, also in the interior, where the border's test has gone.
#include "check.h"

#pragma heddle
void differences(int rows, int n, const int64_t* a, const int64_t* b, int64_t* y) {
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++)
      y[r * n + i] = (int64_t)((i ? (uint64_t)a[r * n + i - 1] : 1) - (uint64_t)b[i * rows + r]);
}

int main(void) {
  enum { rows = 9, n = 70 };
  int64_t *a = NEW(int64_t, rows* n), *b = NEW(int64_t, rows* n), *y = NEW(int64_t, rows* n);
  for (int i = 0; i < rows * n; i++) a[i] = INT64_MAX - i, b[i] = INT64_MIN + 3 * i;
  differences(rows, n, a, b, y);
  SHOW_INT(int64_t, "y", y, rows* n);
  free(a), free(b), free(y);
  return 0;
}
