void column_sum_by_rows(int rows, int cols, const float* x, float* sums) {
  for (int c = 0; c < cols; c++)
    sums[c] = 0.0f;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      sums[c] += x[r * cols + c];
}
