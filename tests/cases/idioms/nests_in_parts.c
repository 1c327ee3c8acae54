// expect: parallel
// Nests whose stores want different loops outside, or that a temporary ties together. Unsigned
// updates that do not commute show any change of order.
#include "check.h"

#pragma heddle
void mirrored_product(int m, int n, int pitch, const unsigned* half, const unsigned* x, unsigned* y) {
  for (int row = 0; row < m; row++)
    for (int c = 0; c < n; c++) {
      unsigned below = 1;
      for (int k = 0; k < row; k++) {
        y[k * pitch + c] = 3 * y[k * pitch + c] + half[row * m + k] * x[row * pitch + c];
        below = 5 * below + half[row * m + k] * x[k * pitch + c];
      }
      y[row * pitch + c] = 7 * y[row * pitch + c] + below;
    }
}

// Reads only rows that it has yet to write.
#pragma heddle
void fold_upwards(int m, int n, int pitch, const unsigned* weight, unsigned* y) {
  for (int row = 0; row < m; row++)
    for (int c = 0; c < n; c++) {
      for (int k = row + 1; k < m; k++) y[row * pitch + c] += weight[row * m + k] * y[k * pitch + c];
      y[row * pitch + c] *= 3;
    }
}

// Reads rows that it has written, so the order stays.
#pragma heddle
void fold_downwards(int m, int n, const unsigned* weight, unsigned* y) {
  for (int row = 0; row < m; row++)
    for (int c = 0; c < n; c++) {
      for (int k = 0; k < row; k++) y[row * n + c] += weight[row * m + k] * y[k * n + c];
      y[row * n + c] *= 3;
    }
}

// `work` is the caller's, and keeps the last row. Beyond `filled` it keeps what it came with.
#pragma heddle
void turn_rows(int m, int n, int filled, const unsigned* basis, unsigned* rows, unsigned* work) {
  for (int row = 0; row < m; row++) {
    for (int c = 0; c < filled; c++) {
      work[c] = row;
      for (int k = 0; k < n; k++) work[c] += rows[row * n + k] * basis[k * n + c];
    }
    for (int c = 0; c < n; c++) rows[row * n + c] = work[n - 1 - c];
  }
}

// The first cell of `work` carries over from row to row.
#pragma heddle
void carry_rows(int m, int n, unsigned* rows, unsigned* work) {
  for (int row = 0; row < m; row++) {
    for (int c = 1; c < n; c++) work[c] = 3 * rows[row * n + c];
    for (int c = 0; c < n; c++) rows[row * n + c] += work[c];
    if (n > 1) work[0] += work[1];
  }
}

#pragma heddle
void turn_locally(int m, int n, const unsigned* basis, unsigned* rows) {
  for (int row = 0; row < m; row++) {
    unsigned work[2][40];
    for (int c = 0; c < n; c++) {
      work[1][c] = c;
      for (int k = 0; k < n; k++) work[1][c] += rows[row * n + k] * basis[k * n + c];
    }
    for (int c = 0; c < n; c++) rows[row * n + c] = work[1][n - 1 - c];
  }
}

#pragma heddle
void nearest_earlier(int m, int n, const unsigned* points, unsigned* scores, unsigned* best) {
  for (int p = 0; p < m; p++) {
    unsigned top = 0;
    for (int q = 0; q <= p; q++) {
      unsigned score = 0;
      for (int c = 0; c < n; c++) score += points[p * n + c] * points[q * n + c];
      score ^= score >> 5;
      if (score > top) top = score;
      scores[p * m + q] = score;
    }
    best[p] = top;
  }
}

#pragma heddle
void gradients(int m, int n, const unsigned* up, const unsigned* x, unsigned* dw, unsigned* db) {
  for (int o = 0; o < n; o++)
    for (int pass = 0; pass < m / 4; pass++)
      for (int t = 0; t < m; t++) {
        if (db) db[o] = 3 * db[o] + up[t * n + o];
        for (int c = 0; c < n; c++) dw[o * n + c] = 3 * dw[o * n + c] + up[t * n + o] * x[t * n + c];
      }
}

#pragma heddle
void spread_triangles(int n, int skip, const unsigned* a, unsigned* left, unsigned* right) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < i - skip; j++) left[j] = 3 * left[j] + a[i * n + j];
  for (int i = 0; i < n; i++)
    for (int j = n - 1 - i + skip; j < n; j++) right[j] = 3 * right[j] + a[i * n + j];
  for (int i = 0; i < n; i++)
    for (int j = i + skip; j < n; j++) left[j] = 5 * left[j] + a[i * n + j];
}

#pragma heddle
void later_store_first(int n, const unsigned* x, unsigned* a, unsigned* b) {
  for (int i = 1; i < n; i++) {
    b[i] = a[i - 1] + a[i];
    b[i] += 1;
  }
  for (int i = 1; i < n; i++) {
    b[i] += a[i - 1];
    a[i] = 3 * x[i];
  }
}

// The two cells are one on the diagonal.
#pragma heddle
void mirrored_sums(int m, int n, const unsigned* x, unsigned* y) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      y[i * n + j] = 1;
      for (int k = 0; k < m; k++) y[i * n + j] += x[k * n + i] * x[k * n + j];
      y[j * n + i] = y[i * n + j] + 1;
      y[i * n + j] *= 3;
    }
}

int main(void) {
  const int sizes[][2] = {{0, 3}, {3, 0}, {1, 1}, {5, 2}, {37, 35}};
  for (int s = 0; s < 5; s++) {
    const int m = sizes[s][0], n = sizes[s][1], cells = (m + n + 2) * (m + n + 2) / 2;
    unsigned *a = NEW(unsigned, cells), *x = NEW(unsigned, cells), *y = NEW(unsigned, cells);
    unsigned* work = NEW(unsigned, m + n);
    FILL(unsigned, a, cells, 0, 1000, 1);
    FILL(unsigned, x, cells, 0, 1000, 2);
    FILL(unsigned, y, cells, 0, 1000, 3);
    FILL(unsigned, work, m + n, 0, 1000, 4);
    mirrored_product(m, n, n + 1, a, x, y);
    mirrored_product(m, n, n, a, y, y);
    mirrored_product(m, n, n / 2, a, x, y);  // Rows that run into one another.
    SHOW_INT(unsigned, "mirrored", y, cells);
    fold_upwards(m, n, n + 1, a, y);
    fold_upwards(m, n, n / 2, a, y);
    fold_downwards(m, n, a, y);
    SHOW_INT(unsigned, "folded", y, cells);
    turn_rows(m, n, n, a, y, work);
    SHOW_INT(unsigned, "work", work, m + n);
    turn_rows(m, n, n / 2, a, y, work);
    turn_rows(m, n, n, a, y, y + 1);
    carry_rows(m, n, y, work);
    turn_locally(m, n, a, y);
    SHOW_INT(unsigned, "turned", y, cells);
    SHOW_INT(unsigned, "work", work, m + n);
    nearest_earlier(m, n, a, y, work);
    gradients(m, n, a, x, y, work);
    gradients(m, n, a, x, y, NULL);
    SHOW_INT(unsigned, "gradients", y, cells);
    SHOW_INT(unsigned, "work", work, m + n);
    spread_triangles(n, 0, a, work, y);
    spread_triangles(n, 2, a, work, y);
    later_store_first(m + n, a, work, y);
    SHOW_INT(unsigned, "spread", y, m + n);
    SHOW_INT(unsigned, "work", work, m + n);
    mirrored_sums(m, n, a, y);
    SHOW_INT(unsigned, "sums", y, cells);
    free(a), free(x), free(y), free(work);
  }
  return 0;
}
