// expect: correct
// Scatter-adds whose subscripts hold a loop's counter, or the result of a product.
#include "check.h"

#pragma heddle
void by_channel(int n, const unsigned char* x, int* restrict counts) {
  for (int c = 0; c < 12; c++)
    for (int i = 0; i < n; i++) counts[c * 256 + x[c * n + i]]++;
}

#pragma heddle
void by_place(const unsigned char* x, int* restrict counts) {
  for (int i = 0; i < 1000; i++) counts[i + x[i]]++;
  for (unsigned i = 0; i < 1000; i++) counts[(i + x[i]) / 4] += 2;
  for (int i = 0; i < 1000; i++) counts[i / 10] += x[i];
}

#pragma heddle
void by_product(int n, int k, const unsigned char* x, int* restrict few, int* restrict any) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int p = 0; p < k; p++) sum += x[i * k + p] * x[j * k + p];
      few[sum & 15]++;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int p = 0; p < k; p++) sum += x[i * k + p] * x[j * k + p];
      any[sum]++;
    }
}

int main(void) {
  static unsigned char x[12 * 100];
  static int counts[12 * 256], few[16], any[1000];
  FILL(unsigned char, x, 1200, 0, 255, 1);
  by_channel(100, x, counts);
  by_place(x, counts);
  SHOW_INT(int, "counts", counts, 12 * 256);
  FILL(unsigned char, x, 1200, 0, 4, 2);
  by_product(37, 21, x, few, any);
  SHOW_INT(int, "few", few, 16);
  SHOW_INT(int, "any", any, 1000);
  return 0;
}
