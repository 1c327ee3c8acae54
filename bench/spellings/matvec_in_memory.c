void matvec_in_memory(int rows, int cols, const float* a, const float* x, float* y) {
  for (int r = 0; r < rows; r++) {
    y[r] = 0.0f;
    for (int c = 0; c < cols; c++)
      y[r] += a[r * cols + c] * x[c];
  }
}
