void last_writer(int n, const int* slot, const float* x, float* table) {
  for (int i = 0; i < n; i++) table[slot[i]] = x[i];
}
