void sgemm_tt(int m, int n, int k, const float* a, const float* b, float* c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0.0f;
      for (int p = 0; p < k; p++)
        sum += a[p * m + i] * b[j * k + p];
      c[i * n + j] = sum;
    }
}
