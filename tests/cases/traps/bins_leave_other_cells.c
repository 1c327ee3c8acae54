// expect: parallel
// Bins cover part of a scatter's range, and a cell that no iteration names may not exist.
#include "check.h"

#pragma heddle
void count_bytes(int height, int width, int pitch, const uint8_t* image, int* restrict counts) {
  for (int r = 0; r < height; r++)
    for (int c = 0; c < width; c++)
      counts[image[r * pitch + c]]++;
}

#pragma heddle
void add_signed(int n, const int* ids, const float* weights, float* restrict sums,
                long* restrict counts, long* restrict total) {
  for (int i = 0; i < n; i++) {
    sums[ids[i]] += weights[i];
    counts[ids[i]] -= 3;
    *total += ids[i];
  }
}

int main(void) {
  const int shapes[][2] = {{0, 4}, {1, 1}, {300, 7}, {2, 40003}};
  for (int s = 0; s < 4; s++) {
    const int height = shapes[s][0], width = shapes[s][1], cells = height * (width + 5);
    uint8_t* image = NEW(uint8_t, cells);
    int* counts = NEW(int, 10);
    FILL(uint8_t, image, cells, 0, 10, 1);
    FILL(int, counts, 10, 0, 9, 2);
    count_bytes(height, width, width + 5, image, counts);
    SHOW_INT(int, "counts", counts, 10);
    free(image), free(counts);
  }

  enum { n = 5003, reach = 5000 };
  int* ids = NEW(int, n);
  float *weights = NEW(float, n), *sums = NEW(float, 2 * reach);
  long *counts = NEW(long, 2 * reach), total = 5;
  for (int i = 0; i < n; i++) {
    ids[i] = (int)(2 * reach * check_random(3, i)) - reach;
    weights[i] = i % 3 == 0 ? -0.0f : (float)(i % 5);
  }
  for (int i = 0; i < 2 * reach; i++)
    sums[i] = -0.0f, counts[i] = i;
  add_signed(n, ids, weights, sums + reach, counts + reach, &total);
  SHOW_BITS(float, "sums", sums, 2 * reach);
  SHOW_INT(long, "counts", counts, 2 * reach);
  SHOW_INT(long, "total", &total, 1);
  return 0;
}
