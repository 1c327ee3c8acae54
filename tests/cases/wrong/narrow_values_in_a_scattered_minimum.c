// expect: parallel
#include "check.h"

#pragma heddle
void least(int n, const uint8_t* restrict value, const int* restrict at, uint64_t* restrict best) {
  for (int i = 0; i < n; i++)
    if (value[i] < best[at[i]]) best[at[i]] = value[i];
}

int main(void) {
  enum { n = 500 };
  uint8_t value[n];
  int at[n];
  uint64_t best[7] = {900, 900, 900, 900, 900, 0, UINT64_MAX};
  for (int i = 0; i < n; i++) value[i] = (uint8_t)(i * 37 % 200 + 9), at[i] = i * i % 7;
  least(n, value, at, best);
  SHOW_INT(uint64_t, "best", best, 7);
  return 0;
}
