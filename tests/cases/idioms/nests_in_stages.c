// expect: parallel
// Work written as one nest a stage, as array code is.
#include <math.h>

#include "check.h"

#pragma heddle
void softmax(int rows, int cols, const float* x, float* peak, float* total, float* y) {
  for (int r = 0; r < rows; r++) {
    peak[r] = -INFINITY;
    for (int c = 0; c < cols; c++)
      peak[r] = fmaxf(peak[r], x[r * cols + c]);
  }
  for (int r = 0; r < rows; r++) {
    total[r] = 0.0f;
    for (int c = 0; c < cols; c++)
      total[r] += expf(x[r * cols + c] - peak[r]);
  }
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      y[r * cols + c] = expf(x[r * cols + c] - peak[r]) / total[r];
}

#pragma heddle
void column_means(int rows, int cols, const float* x, float* means) {
  for (int c = 0; c < cols; c++)
    means[c] = 0.0f;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      means[c] += x[r * cols + c];
  const float share = 1.0f / (rows + 1);
  for (int c = 0; c < cols; c++)
    means[c] *= share;
}

#pragma heddle
void gram_relu(int rows, int cols, const float* x, float* gram) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < rows; j++)
      gram[i * rows + j] = -1.0f;
  for (int i = 0; i < rows; i++)
    for (int p = 0; p < cols; p++)
      for (int j = 0; j < rows; j++)
        gram[i * rows + j] += x[i * cols + p] * x[j * cols + p];
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < rows; j++)
      gram[i * rows + j] = fmaxf(gram[i * rows + j], 0.0f);
}

#pragma heddle
void row_energy(int rows, int cols, const float* x, float* energy) {
  for (int r = 0; r < rows; r++) {
    float squares[200];
    for (int c = 0; c < cols; c++)
      squares[c] = x[r * cols + c] * x[r * cols + c];
    float sum = 0.0f;
    for (int c = 0; c < cols; c++)
      sum += squares[c];
    energy[r] = sum;
  }
}

int main(void) {
  const int shapes[][2] = {{0, 5}, {3, 0}, {1, 1}, {37, 131}};
  for (int s = 0; s < 4; s++) {
    int rows = shapes[s][0], cols = shapes[s][1];
    float* x = NEW(float, rows * cols);
    float* peak = NEW(float, rows);
    float* total = NEW(float, rows);
    float* means = NEW(float, cols);
    float* gram = NEW(float, rows * rows);
    FILL(float, x, rows * cols, 0, 2, s);
    column_means(rows, cols, x, means);
    SHOW_F32("means", means, cols);
    gram_relu(rows, cols, x, gram);
    SHOW_F32("gram", gram, rows * rows);
    row_energy(rows, cols, x, total);
    SHOW_F32("energy", total, rows);
    softmax(rows, cols, x, peak, total, x);
    SHOW_F32("peak", peak, rows);
    SHOW_F32("total", total, rows);
    SHOW_F32("softmax", x, rows * cols);
    free(x);
    free(peak);
    free(total);
    free(means);
    free(gram);
  }
  return 0;
}
