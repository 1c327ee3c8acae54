void smooth_series(int n, float rate, const float* x, float* y) {
  float level = 0;
  for (int i = 0; i < n; i++) {
    level += rate * (x[i] - level);
    y[i] = level;
  }
}
