// expect: parallel
// Long loops with a few results: short inner loops over the cells, groups that data picks, packed
// fields, an unsigned count, and the index of the iteration before.
#include <stddef.h>
#include <stdint.h>

#include "check.h"

#pragma heddle
void box(int n, int dims, const float* p, float* low, float* high) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < dims; d++) {
      if (p[i * dims + d] < low[d]) low[d] = p[i * dims + d];
      if (high[d] <= p[i * dims + d]) high[d] = p[i * dims + d];
    }
}

#pragma heddle
void normal_equations(int n, const float* p, double* sums) {
  for (int i = 0; i < n; i++) {
    if (p[3 * i] < 0) continue;
    const double row[4] = {p[3 * i], p[3 * i + 1], p[3 * i + 2], 1};
    for (int a = 0; a < 4; a++)
      for (int b = a; b < 4; b++) sums[4 * a + b] += row[a] * row[b];
  }
}

#pragma heddle
void group_sums(int n, const int* group, const float* p, double* sums) {
  for (int i = 0; i < n; i++) {
    sums[2 * group[i]] += p[i];
    sums[2 * group[i] + 1] += 1;
  }
}

#pragma heddle
void record_sums(int n, const int* group, const float* p, double* sums) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++) sums[3 * group[i] + d] -= p[3 * i + d];
}

#pragma heddle
void rows_unless_padding(int n, int width, const int* group, const float* p, float* table) {
  for (int i = 0; i < n; i++) {
    if (group[i] == 0) continue;
    float* row = table + (size_t)(group[i] % 7) * width;
    for (int d = 0; d < width; d++) row[d] += 2 * p[i % 50 + d];
  }
}

#pragma heddle
void column_shares(int n, int width, float whole, const float* p, float* shares) {
  for (int d = 0; d < width; d++) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += p[i * width + d] / whole;
    shares[d] = sum;
  }
}

#pragma heddle
void count_fields(int rows, int n, const uint8_t* packed, int* counts) {
  for (int r = 0; r < rows; r++) {
    int twos = 0;
    for (int i = 0; i < n; i++) twos += (packed[r * n + i / 4] >> 2 * (i % 4) & 3) == 2;
    counts[r] = twos;
  }
}

#pragma heddle
uint32_t positive_places(uint32_t n, uint32_t first, const float* p, uint32_t* places) {
  uint32_t last = first;
  for (uint32_t i = 0; i < n; i++)
    if (p[i] > 0) places[++last] = i;
  return last;
}

#pragma heddle
double twice_the_area(int n, const float* p) {
  double area = 0;
  for (int i = 0, j = n - 1; i < n; j = i++) area += p[2 * j] * p[2 * i + 1] - p[2 * i] * p[2 * j + 1];
  return area;
}

int main(void) {
  enum { most = 9001, cells = 3 * 2500 };
  float *p = NEW(float, 3 * most), ends[6];
  double* sums = NEW(double, cells);
  int *group = NEW(int, most), counts[3];
  uint32_t* places = NEW(uint32_t, most + 1);
  for (int i = 0; i < 3 * most; i++) p[i] = i * 7919 % 41 - 20;
  for (int n = 0; n <= most; n += n == 0 ? 1 : most - 1) {
    for (int d = 0; d < 6; d++) ends[d] = d < 3 ? 5 : -5;
    box(n, 3, p, ends, ends + 3);
    SHOW_BITS(float, "box", ends, 6);
    for (int i = 0; i < cells; i++) sums[i] = i % 3;
    for (int i = 0; i < most; i++) group[i] = i % 3 ? i % 5 : i % 2500;
    normal_equations(n, p, sums);
    group_sums(n, group, p, sums);
    record_sums(n, group, p, sums);
    SHOW_BITS(double, "sums", sums, cells);
    float table[7 * 38] = {0};
    rows_unless_padding(n % 300, 38, group, p, table);
    column_shares(n, 3, 4, p, table);
    column_shares(n % 77, 35, 2, p, table + 3);
    SHOW_BITS(float, "table", table, 7 * 38);
    count_fields(3, n, (const uint8_t*)p, counts);
    SHOW_INT(int, "fields", counts, 3);
    const uint32_t last = positive_places(n, UINT32_MAX, p, places);
    SHOW_INT(uint32_t, "places", places, (int)(last + 1));
    const double area = twice_the_area(n, p);
    SHOW_BITS(double, "area", &area, 1);
  }
  free(p), free(sums), free(group), free(places);
  return 0;
}
