void pack_lower(int n, const float* full, float* packed) {
  int next = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) packed[next++] = full[i * n + j];
}
