// expect: parallel
// Broadcasts and permutations at shapes on both sides of each choice that a launcher makes.
#include "check.h"

#pragma heddle
void affine(int rows, int cols, const int* x, const int* scale, const int* bias, int* y) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      y[r * cols + c] = x[r * cols + c] * scale[r] + bias[c] + c;
}

#pragma heddle
void inset(int rows, int cols, const int* x, int* y) {
  for (int r = 1; r < rows; r++)
    for (int c = 2; c < cols; c++)
      y[r * cols + c] = x[(r - 1) * (cols - 2) + c - 2] - r;
}

#pragma heddle
void per_channel(int batch, int channels, int cells, const int* bias, int* y) {
  for (int b = 1; b <= batch; b++)
    for (int c = 0; c < channels; c++)
      for (int p = 0; p < cells; p++)
        y[((b - 1) * channels + c) * cells + p] += bias[c] * b;
}

#pragma heddle
void channels_last(int batch, int channels, int height, int width, const int* in, int* out) {
  for (int b = 0; b < batch; b++)
    for (int c = 0; c < channels; c++)
      for (int h = 0; h < height; h++)
        for (int w = 0; w < width; w++)
          out[((b * height + h) * width + w) * channels + c] = in[((b * channels + c) * height + h) * width + w];
}

#pragma heddle
void turn_two(int rows, int cols, const uint8_t* a, const double* b, int* out) {
  for (int r = 0; r < rows; r++)
    for (int c = 1; c < cols; c++)
      out[c * rows + r] = a[r * cols + c] + (int)b[r * cols + cols - c];
}

static void check(int rows, int cols, int shift) {
  const int n = rows * cols;
  int *x = NEW(int, 2 * n), *y = NEW(int, 2 * n + shift), *scale = NEW(int, rows), *bias = NEW(int, cols);
  uint8_t* a = NEW(uint8_t, n);
  double* b = NEW(double, n);
  FILL(int, x, 2 * n, -99, 99, 1);
  FILL(int, scale, rows, -9, 9, 2);
  FILL(int, bias, cols, -99, 99, 3);
  FILL(uint8_t, a, n, 0, 256, 4);
  FILL(double, b, n, -999, 999, 5);
  int* out = y + shift;
  affine(rows, cols, x, scale, bias, out);
  affine(rows, cols, out, scale, bias, out);
  SHOW_INT(int, "affine", out, n);
  inset(rows, cols, x, out);
  SHOW_INT(int, "inset", out, n);
  turn_two(rows, cols, a, b, out);
  SHOW_INT(int, "turned", out, n);
  const int height = cols % 3 == 0 ? 3 : 1;
  channels_last(2, rows, height, cols / height, x, out);
  per_channel(2, rows, cols, scale, out);
  SHOW_INT(int, "permuted", out, 2 * n);
  free(x), free(y), free(scale), free(bias), free(a), free(b);
}

int main(void) {
  const int shapes[][2] = {{1, 1},    {5, 3},   {3, 4101}, {1500, 3}, {2, 1701},  {301, 17},
                           {127, 47}, {64, 64}, {46, 46},  {129, 48}, {261, 51}, {130, 135}};
  for (int s = 0; s < 12; s++)
    check(shapes[s][0], shapes[s][1], s % 4);
  int none = 0;
  affine(-3, -5, &none, &none, &none, &none);
  per_channel(1, -2, -2, &none, &none);
  channels_last(1, 1, -2, -2, &none, &none);
  SHOW_INT(int, "none", &none, 1);
  return 0;
}
