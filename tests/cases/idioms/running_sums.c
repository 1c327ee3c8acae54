// expect: parallel
// Running sums over whole arrays in their usual spellings, at lengths for lanes, a block and the grid.
#include <math.h>

#include "check.h"

#pragma heddle
void cumulate(int n, const float* x, float* y, float* total) {
  float sum = 3;
  for (int i = 0; i < n; i++) {
    sum += 2 * x[i];
    y[i] = sum - x[i];
  }
  *total = sum;
}

#pragma heddle
void row_starts(int n, const uint8_t* length, long* start) {
  start[0] = 5;
  for (int i = 0; i < n; i++) start[i + 1] = start[i] + length[i];
}

#pragma heddle
int offsets_of(int n, const int* count, int* offset) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    const int here = count[i];
    offset[i] = total;
    if (here > 1) total += here;
    else total--;
  }
  return total;
}

#pragma heddle
void in_place(size_t n, short* x) {
  for (size_t i = 1; i < n; i++) x[i] += x[i - 1];
}

#pragma heddle
void from_the_end(int n, const int* x, int* y) {
  for (int i = n - 2; i >= 0; i--) y[i] = y[i + 1] ^ x[i];
}

#pragma heddle
void first_apart(int n, const float* x, double* y) {
  for (int i = 0; i < n; i++) y[i] = (i > 0 ? y[i - 1] : 7) + x[i];
}

#pragma heddle
void drawdown(int n, const float* change, const int* level, float* fall, int* lowest) {
  float peak = -INFINITY, sign = 1;
  int low = 1000000;
  for (int i = 0; i < n; i++) {
    const float price = change[i] + i / 64;
    if (price > peak) peak = price;
    sign *= change[i] > 4 ? -1.0f : 1.0f;
    fall[i] = sign * (peak - price);
    const int sunk = level[i] - i / 100;
    low = low < sunk ? low : sunk;
    lowest[i] = low;
  }
}

#pragma heddle
void shares(int n, const float* weight, float* below) {
  float sum = 1;
  for (int i = 0; i < n; i++) {
    const float next = sum + weight[i];
    below[i] = next;
    sum = next;
  }
  for (int i = 0; i < n; i++) below[i] /= sum;
}

// Whole numbers keep every sum exact, whatever its order.
#define FILL_WHOLE(p, n, seed) \
  for (long i = 0; i < (n); i++) (p)[i] = (int)(6 * check_random(seed, i))

#define SHOW_DIGEST(name, p, n)                                           \
  do {                                                                    \
    double digest = 0;                                                    \
    for (long i = 0; i < (n); i++) digest += (p)[i] * check_random(9, i); \
    SHOW_BITS(double, name, &digest, 1);                                  \
  } while (0)

int main(void) {
  const int lengths[] = {-3, 0, 1, 2, 9, 100, 512, 1031, 9001, 20483};
  for (int s = 0; s < 10; s++) {
    const int n = lengths[s], cells = n > 0 ? n : 0, shift = s % 3;
    float *x = NEW(float, cells), *y = NEW(float, cells + shift), total;
    int *count = NEW(int, cells), *offset = NEW(int, cells);
    uint8_t* length = NEW(uint8_t, cells);
    long* start = NEW(long, cells + 1);
    short* small = NEW(short, cells);
    double* wide = NEW(double, cells);
    FILL_WHOLE(x, cells, 1);
    FILL_WHOLE(count, cells, 2);
    FILL(uint8_t, length, cells, 0, 256, 3);
    FILL(short, small, cells, -30000, 30000, 4);

    cumulate(n, x, y + shift, &total);
    SHOW_DIGEST("cumulate", y + shift, cells);
    SHOW_BITS(float, "total", &total, 1);
    row_starts(n, length, start);
    SHOW_DIGEST("row_starts", start, cells + 1);
    int last = offsets_of(n, count, offset);
    SHOW_DIGEST("offsets", offset, cells);
    SHOW_INT(int, "last", &last, 1);
    in_place(cells, small);
    SHOW_DIGEST("in_place", small, cells);
    from_the_end(n, count, offset);
    SHOW_DIGEST("from_the_end", offset, cells);
    first_apart(n, x, wide);
    SHOW_DIGEST("first_apart", wide, cells);
    drawdown(n, x, count, y, offset);
    SHOW_DIGEST("fall", y, cells);
    SHOW_DIGEST("lowest", offset, cells);
    shares(n, x, y);
    SHOW_DIGEST("shares", y, cells);

    cumulate(n, x, x, &total);
    SHOW_DIGEST("cumulate in place", x, cells);
    last = offsets_of(n, count, count);
    SHOW_DIGEST("offsets in place", count, cells);
    SHOW_INT(int, "last", &last, 1);
    free(x), free(y), free(count), free(offset), free(length), free(start), free(small), free(wide);
  }
  return 0;
}
