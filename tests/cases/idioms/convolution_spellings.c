// expect: parallel
// Padded convolutions in several spellings. Their skipped terms must stay skipped, though a weight is
// infinite or the sum is -0.
#include <math.h>
#include <stddef.h>

#include "check.h"

#define MAX(a,b) ((a)>(b)?(a):(b))
#define MIN(a,b) ((a)<(b)?(a):(b))

#pragma heddle
void nhwc(int batch, int inputs, int outputs, int size, int kernel, int stride, int pad, const float* x,
          const float* w, const float* bias, float* y) {
  int side = (size + 2 * pad - kernel) / stride + 1;
  for (int n = 0; n < batch; n++)
    for (int r = 0; r < side; r++)
      for (int c = 0; c < side; c++)
        for (int o = 0; o < outputs; o++) {
          float sum = bias[o];
          for (int dr = 0; dr < kernel; dr++) {
            int sr = r * stride + dr - pad;
            if (sr < 0 || sr >= size) continue;
            for (int dc = 0; dc < kernel; dc++) {
              int sc = c * stride + dc - pad;
              if (sc < 0 || sc >= size) continue;
              for (int i = 0; i < inputs; i++)
                sum += x[((n * size + sr) * size + sc) * inputs + i] * w[((o * kernel + dr) * kernel + dc) * inputs + i];
            }
          }
          y[((n * side + r) * side + c) * outputs + o] = sum > 0 ? sum : 0;
        }
}

#pragma heddle
void cut(int batch, int inputs, int outputs, int size, int kernel, int stride, int pad, const float* x,
                 const float* w, float* y) {
  int side = (size + 2 * pad - kernel) / stride + 1;
  for (int n = 0; n < batch; n++)
    for (int o = 0; o < outputs; o++)
      for (int r = 0; r < side; r++)
        for (int c = 0; c < side; c++) {
          int top = r * stride - pad, left = c * stride - pad;
          int r0 = MAX(0, -top), r1 = MIN(kernel, size - top), c0 = MAX(0, -left), c1 = MIN(kernel, size - left);
          float sum = 0.0f;
          for (int i = 0; i < inputs; i++)
            for (int dr = r0; dr < r1; dr++)
              for (int dc = c0; dc < c1; dc++)
                  sum += x[((n * inputs + i) * size + top + dr) * size + left + dc] * w[((o * inputs + i) * kernel + dr) * kernel + dc];
          y[((n * outputs + o) * side + r) * side + c] = sum;
        }
}

#pragma heddle
void dilated(int batch, int inputs, int outputs, int length, int taps, int dilation, const float* x, const float* w, const float* bias, float* y) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      float* out = y + ((size_t)b * outputs + o) * length;
      for (int t = 0; t < length; t++) out[t] = bias[o];
      for (int i = 0; i < inputs; i++)
        for (int k = 0; k < taps; k++) {
          float weight = w[(o * inputs + i) * taps + k];
          const float* in = x + ((size_t)b * inputs + i) * length;
          for (int t = 0; t < length; t++) {
            int at = t - (taps - 1 - k) * dilation;
            if (at >= 0) out[t] += weight * in[at];
          }
        }
    }
}

#pragma heddle
void quant(int batch, int inputs, int outputs, int size, int kernel, int stride, int pad, int offset, const int8_t* x,
          const int8_t* w, int32_t* y) {
  int side = (size + 2 * pad - kernel) / stride + 1;
  for (int n = 0; n < batch; n++)
    for (int r = 0; r < side; r++)
      for (int c = 0; c < side; c++)
        for (int o = 0; o < outputs; o++) {
          int32_t sum = 0;
          for (int dr = 0; dr < kernel; dr++)
            for (int dc = 0; dc < kernel; dc++) {
              int sr = r * stride + dr - pad, sc = c * stride + dc - pad;
              const int inside = sr >= 0 && sr < size && sc >= 0 && sc < size;
              if (!inside) continue;
              for (int i = 0; i < inputs; i++) {
                int32_t v = x[((n * size + sr) * size + sc) * inputs + i];
                int32_t f = w[((o * kernel + dr) * kernel + dc) * inputs + i];
                sum += f * (v + offset);
              }
            }
          y[((n * side + r) * side + c) * outputs + o] = sum;
        }
}

static int clamp(int v, int n) { return v < 0 ? 0 : v >= n ? n - 1 : v; }

#pragma heddle
void replicate(int batch, int inputs, int outputs, int size, const float* x, const float* w, float* y) {
  for (int n = 0; n < batch; n++)
    for (int o = 0; o < outputs; o++)
      for (int r = 0; r < size; r++)
        for (int c = 0; c < size; c++) {
          float sum = 0.0f;
          for (int i = 0; i < inputs; i++)
            for (int dr = -1; dr <= 1; dr++)
              for (int dc = -1; dc <= 1; dc++)
                  sum += x[((n * inputs + i) * size + clamp(r + dr, size)) * size + clamp(c + dc, size)] * w[(o * inputs + i) * 9 + (dr + 1) * 3 + dc + 1];
          y[((n * outputs + o) * size + r) * size + c] = sum;
        }
}

static void convolve(int batch, int inputs, int outputs, int size, int kernel, int stride, int pad,
                     int is_odd) {
  const int side = (size + 2 * pad - kernel) / stride + 1;
  const int cells = batch * inputs * size * size, taps = outputs * inputs * kernel * kernel;
  const int results = batch * outputs * side * side, same = batch * outputs * size * size;
  float *x = NEW(float, cells), *w = NEW(float, taps), *bias = NEW(float, outputs);
  float *y = NEW(float, results), *z = NEW(float, same);
  int8_t *x8 = NEW(int8_t, cells), *w8 = NEW(int8_t, taps);
  int32_t* y32 = NEW(int32_t, results);
  FILL(int8_t, x8, cells, 1, 9, 1);
  FILL(int8_t, w8, taps, -9, 9, 2);
  for (int i = 0; i < cells; i++) x[i] = x8[i];
  for (int i = 0; i < taps; i++) w[i] = w8[i];
  for (int o = 0; o < outputs; o++) bias[o] = (float)o;
  if (is_odd) {
    // Every term of the first output is -0, and the last output has an infinite weight in a corner.
    for (int i = 0; i < taps / outputs; i++) w[i] = -0.0f;
    w[0] = 0.0f;
    bias[0] = -0.0f;
    w[taps - taps / outputs] = INFINITY;
  }
  nhwc(batch, inputs, outputs, size, kernel, stride, pad, x, w, bias, y);
  SHOW_BITS(float, "nhwc", y, results);
  cut(batch, inputs, outputs, size, kernel, stride, pad, x, w, y);
  SHOW_BITS(float, "cut", y, results);
  quant(batch, inputs, outputs, size, kernel, stride, pad, 3, x8, w8, y32);
  SHOW_INT(int32_t, "quant", y32, results);
  dilated(batch, inputs, outputs, size * size, kernel * kernel, stride, x, w, bias, z);
  SHOW_BITS(float, "dilated", z, same);
  int negative = 0;
  for (int i = 0; i < same; i++) negative += z[i] == 0 && signbit(z[i]);
  SHOW_INT(int, "zeros with a sign", &negative, 1);
  if (kernel == 3) {
    replicate(batch, inputs, outputs, size, x, w, z);
    SHOW_BITS(float, "replicate", z, same);
  }
  void* const arrays[] = {x, w, bias, y, z, x8, w8, y32};
  for (int i = 0; i < 8; i++) free(arrays[i]);
}

// The gradient of a padded 3 x 3 filter: its taps join one side of the product.
#pragma heddle
void filter_gradient(int batch, int inputs, int outputs, int side, const float* x, const float* dy,
                     float* dw) {
  for (int o = 0; o < outputs; o++)
    for (int c = 0; c < inputs; c++)
      for (int u = 0; u < 3; u++)
        for (int v = 0; v < 3; v++) {
          float sum = 0;
          for (int n = 0; n < batch; n++)
            for (int i = 0; i < side; i++)
              for (int j = 0; j < side; j++) {
                const int row = i + u - 1, column = j + v - 1;
                if (row < 0 || row >= side || column < 0 || column >= side) continue;
                sum += dy[((n * outputs + o) * side + i) * side + j] *
                       x[((n * inputs + c) * side + row) * side + column];
              }
          dw[((o * inputs + c) * 3 + u) * 3 + v] = sum;
        }
}

// Each group of weights has a scale of its own.
#pragma heddle
void grouped_product(int rows, int columns, int groups, int each, const float* x, const float* w,
                     float* y) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      float sum = 0;
      for (int g = 0; g < groups; g++) {
        float part = 0;
        for (int k = g * each; k < (g + 1) * each; k++)
          part += x[i * groups * each + k] * w[j * groups * each + k];
        sum += part * (g + 1);
      }
      y[i * columns + j] = sum;
    }
}

static void try_other_sums(int side) {
  const int cells = 2 * 5 * side * side;
  float *x = NEW(float, cells), *dy = NEW(float, cells), *dw = NEW(float, 5 * 5 * 9);
  for (int i = 0; i < cells; i++) x[i] = i % 7 - 3, dy[i] = i % 5 - 1;
  filter_gradient(2, 5, 5, side, x, dy, dw);
  SHOW_BITS(float, "gradient", dw, 5 * 5 * 9);
  grouped_product(5, 5, 2, side * side, x, dy, dw);
  SHOW_BITS(float, "grouped", dw, 5 * 5);
  free(x), free(dy), free(dw);
}

int main(void) {
  try_other_sums(1), try_other_sums(6);
  convolve(2, 5, 7, 9, 3, 2, 1, 1);
  convolve(1, 2, 3, 6, 5, 1, 2, 0);
  convolve(1, 2, 2, 2, 3, 1, 3, 1);
  convolve(1, 130, 3, 4, 3, 1, 1, 1);
  convolve(3, 2, 65, 13, 3, 1, 1, 1);
}
