#include <math.h>

void layer_norm_in_double(int rows, int cols, const double* x, const double* gain,
                          const double* bias, double* y) {
  for (int r = 0; r < rows; r++) {
    const double* in = x + r * cols;
    double mean = 0.0;
    for (int c = 0; c < cols; c++)
      mean += in[c];
    mean /= cols;
    double variance = 0.0;
    for (int c = 0; c < cols; c++)
      variance += (in[c] - mean) * (in[c] - mean);
    double scale = 1.0 / sqrt(variance / cols + 1e-5);
    for (int c = 0; c < cols; c++)
      y[r * cols + c] = (in[c] - mean) * scale * gain[c] + bias[c];
  }
}
