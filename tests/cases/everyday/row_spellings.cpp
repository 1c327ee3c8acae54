// expect: throughout
// Rows behind pointers, however they are spelled: vectors, named rows, members, structs and nulls.
#include <vector>

#include "check.h"
struct Point { float x, y; int tag; };
struct Grid { int rows, cols; float** cell; };

#pragma heddle
void scale_vectors(const std::vector<std::vector<double>>& in, std::vector<std::vector<double>>& out) {
  for (size_t r = 0; r < in.size(); r++)
    for (size_t c = 0; c < in[r].size(); c++) out[r][c] = 2 * in[r][c] + r;
}

#pragma heddle
void sum_vectors(const std::vector<std::vector<double>>& in, double* total) {
  for (size_t r = 0; r < in.size(); r++) {
    double sum = 0;
    for (double x : in[r]) sum += x;
    total[r] = sum;
  }
}

#pragma heddle
void copy_set_rows(int cols, const float* const* in, float* out[6]) {
  for (int r = 0; r < 6; r++) {
    const float* from = in[r];
    float* to = out[r];
    if (!from) continue;
    for (int c = 0; c < cols; c++) *to++ = from[c] + 1;
  }
}

#pragma heddle
void sweep(Grid* grid, int steps) {
  for (int t = 0; t < steps; t++)
    for (int r = 1; r < grid->rows; r++)
      for (int c = 0; c < grid->cols; c++) grid->cell[r][c] += grid->cell[r - 1][c] / 2;
}

static const int mirror[3] = {7, 2, 30};

#pragma heddle
void turn(int rows, int cols, Point** p) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) p[r][c].x = p[r][c].y * p[r][mirror[c % 3]].tag;
}

int main() {
  const int cols = 37;
  std::vector<std::vector<double>> in(9), out(9);
  for (int r = 0; r < 9; r++) {
    in[r].resize(r * 7 % 40), out[r].resize(r * 7 % 40 + 1);
    FILL(double, in[r].data(), (int)in[r].size(), 0, 1, r);
  }
  double total[9];
  scale_vectors(in, out);
  sum_vectors(out, total);
  SHOW_F64("total", total, 9);

  float *a[6], *b[6];
  Point* points[6];
  for (int r = 0; r < 6; r++) {
    a[r] = r == 2 ? nullptr : new float[cols], b[r] = new float[cols](), points[r] = new Point[cols];
    if (a[r]) FILL(float, a[r], cols, 0, 1, r);
    for (int c = 0; c < cols; c++) points[r][c] = {0, c / 4.f, r + c};
  }
  Grid grid = {6, cols, b};
  copy_set_rows(cols, a, b);
  sweep(&grid, 2);
  turn(6, cols, points);
  for (int r = 0; r < 6; r++) {
    for (int c = 0; c < cols; c++) b[r][c] += points[r][c].x;
    SHOW_F32("row", b[r], cols);
    delete[] a[r], delete[] b[r], delete[] points[r];
  }
}
