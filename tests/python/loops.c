#include <assert.h>
#include <complex.h>
#include <stdint.h>

void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

void row_sums(long rows, long cols, long pitch, const float* x, float* sums) {
  for (long r = 0; r < rows; r++) {
    float sum = 0;
    for (long c = 0; c < cols; c++) sum += x[r * pitch + c];
    sums[r] = sum;
  }
}

// Its names are Python's own.
double len(unsigned char in, const double* from, const double* stream) {
  double sum = 0;
  for (int i = 0; i < in; i++) sum += stream ? from[i] * stream[i] : from[i];
  return sum;
}

void gather(int n, int limit, const int64_t* at, const float* table, float* y) {
  for (int i = 0; i < n; i++) {
    assert(at[i] < limit);
    y[i] = table[at[i]];
  }
}

void differences(int n, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] = x[i] - x[i - 1];
}

void conjugate(int n, _Bool negates, float _Complex* z) {
  for (int i = 0; i < n; i++) z[i] = negates ? -conjf(z[i]) : conjf(z[i]);
}

void clear_rows(int rows, float** row) {
  for (int r = 0; r < rows; r++) row[r][0] = 0;
}
