void saxpy(long n, float a, const float* x, float* y) {
  for (long i = 0; i < n; i++) y[i] += a * x[i];
}

/* The rows of `x` are `pitch` cells apart, so it may be a window of a larger matrix. */
void row_sums(long rows, long cols, long pitch, const float* x, float* sums) {
  for (long r = 0; r < rows; r++) {
    float sum = 0;
    for (long c = 0; c < cols; c++) sum += x[r * pitch + c];
    sums[r] = sum;
  }
}
