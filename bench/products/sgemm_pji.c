void sgemm_pji(int m, int n, int k, const float* a, const float* b, float* c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      c[i * n + j] = 0.0f;
  for (int p = 0; p < k; p++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}
