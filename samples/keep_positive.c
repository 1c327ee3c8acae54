void keep_positive(int n, const float* x, float* kept) {
  int count = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > 0.0f) kept[count++] = x[i];
}
