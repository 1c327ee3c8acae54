void differences(int n, const float* x, float* step) {
  float before = 0;
  for (int i = 0; i < n; i++) {
    step[i] = x[i] - before;
    before = x[i];
  }
}
