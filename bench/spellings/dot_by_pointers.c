void dot_by_pointers(int n, const float* x, const float* y, float* result) {
  const float* end = x + n;
  float sum = 0.0f;
  while (x < end)
    sum += *x++ * *y++;
  *result = sum;
}
