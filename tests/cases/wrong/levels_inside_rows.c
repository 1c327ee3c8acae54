// expect: correct
// Hulls are found in several copies of the loop over levels, and each needs its own counter.
#include "check.h"

enum { rows = 40, n = 32 };

#pragma heddle
void mirrored(int* b, int* s) {
  for (int y = 0; y < rows; y++)
    for (int m = n; m > 1; m /= 2) {
      for (int i = 0; i < m; i++) s[i] = y + m;
      for (int i = 0; i < m; i++) b[y * n + i] = s[m - 1 - i];
    }
}

#pragma heddle
void haar(int count, const int* from, int* image, int* s) {
  for (int y = 0; y < count; y++) {
    int m = 2;
    do {
      for (int i = 0; i < m / 2; i++) {
        s[i] = image[y * n + 2 * i] + from[y * n + i];
        s[m / 2 + i] = image[y * n + 2 * i] - image[y * n + 2 * i + 1];
      }
      for (int i = 0; i < m; i++) image[y * n + i] = s[i];
    } while ((m *= 2) <= n);
  }
}

int main(void) {
  int *b = NEW(int, rows* n), *image = NEW(int, rows* n), s[n];
  for (int i = 0; i < rows * n; i++) b[i] = -1, image[i] = i * 37 % 101;
  mirrored(b, s);
  SHOW_INT(int, "b", b, rows* n);
  haar(rows, b, image, s);
  SHOW_INT(int, "image", image, rows* n);
  free(b), free(image);
  return 0;
}
