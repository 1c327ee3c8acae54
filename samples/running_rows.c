void running_rows(int rows, int cols, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    float sum = 0.0f;
    for (int c = 0; c < cols; c++) {
      sum += x[r * cols + c];
      y[r * cols + c] = sum;
    }
  }
}
