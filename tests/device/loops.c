// Every result is exact, so that it can be compared byte for byte.
#include <stddef.h>
#include <stdint.h>

void brighten(size_t n, const uint8_t* in, uint8_t* out) {
  for (size_t i = 0; i < n; i++) out[i] = in[i] + (i >> 29);
}

void shade(int rows, int columns, long pitch, const uint8_t* in, uint8_t* out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) out[i * pitch + j] = in[i * pitch + j] + (i >> 9) + j;
}

void smooth(long rows, long columns, const uint8_t* in, uint8_t* out) {
  for (long i = 1; i < rows - 1; i++)
    for (long j = 1; j < columns - 1; j++)
      out[i * columns + j] = in[(i - 1) * columns + j] + in[(i + 1) * columns + j] +
                             in[i * columns + j - 1] + in[i * columns + j + 1];
}

void turn(long rows, long columns, const uint8_t* in, uint8_t* out) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++) out[j * rows + i] = in[i * columns + j];
}

void row_totals(long rows, long columns, const uint8_t* in, uint32_t* out) {
  for (long i = 0; i < rows; i++) {
    uint32_t sum = 0;
    for (long j = 0; j < columns; j++) sum += in[i * columns + j];
    out[i] = sum;
  }
}

void products(int batches, int n, const int8_t* a, const int8_t* b, int* c) {
  for (long k = 0; k < batches; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int sum = 0;
        for (int p = 0; p < n; p++) sum += a[(k * n + i) * n + p] * b[(k * n + p) * n + j];
        c[(k * n + i) * n + j] = sum;
      }
}

void total(size_t n, const uint8_t* in, double* out) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += in[i];
  *out = sum;
}

void running(size_t n, const uint8_t* in, uint8_t* out) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) {
    sum += in[i];
    out[i] = sum;
  }
}

void keep(size_t n, const uint8_t* restrict in, uint8_t* restrict out) {
  size_t count = 0;
  for (size_t i = 0; i < n; i++)
    if (in[i] != 0) out[count++] = in[i];
}

void tally(size_t n, const uint8_t* restrict in, uint64_t* restrict bins) {
  for (size_t i = 0; i < n; i++) bins[in[i]]++;
}

void pick(size_t n, const uint8_t* in, uint8_t* out) {
  for (size_t i = 0; i < n; i++) out[i] = in[i + in[i]];
}
