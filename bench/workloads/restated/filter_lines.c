void filter_lines(int lines, int n, const float* u, float* square, float* out) {
  for (int j = 0; j < lines; j++) {
    for (int i = 0; i < n; i++) square[i] = u[j * n + i] * u[j * n + i];
    for (int i = 1; i < n - 1; i++) out[j * n + i] = square[i + 1] - square[i - 1];
  }
}
