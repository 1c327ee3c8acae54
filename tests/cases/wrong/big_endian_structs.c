// expect: correct
// gcc swaps the bytes of these fields, and Clang ignores what tells it to.
#include "check.h"

struct __attribute__((scalar_storage_order("big-endian"))) Sample {
  int level;
};

// clang-format off
#pragma scalar_storage_order big-endian
// clang-format on
typedef struct {
  short left, right;
} Frame;
#pragma scalar_storage_order default

void levels(int n, const struct Sample* samples, int* y) {
  for (int i = 0; i < n; i++) y[i] = samples[i].level;
}

void mix(int n, const Frame* frames, int* y) {
  for (int i = 0; i < n; i++) y[i] += frames[i].left + frames[i].right;
}

int main(void) {
  struct Sample samples[] = {{1}, {2}};
  Frame frames[] = {{3, 4}, {5, 6}};
  int y[2];
  levels(2, samples, y);
  mix(2, frames, y);
  SHOW_INT(int, "y", y, 2);
}
