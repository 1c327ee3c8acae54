void mean_with_next(int n, float* x) {
  for (int i = 0; i + 1 < n; i++) x[i] = (x[i] + x[i + 1]) / 2;
}
