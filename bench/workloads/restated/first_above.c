int first_above(int n, const float* x, float limit) {
  for (int i = 0; i < n; i++)
    if (x[i] > limit) return i;
  return -1;
}
