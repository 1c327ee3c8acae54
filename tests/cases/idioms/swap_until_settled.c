// expect: parallel
// Sweeps that swap two buffers until nothing changes, so that no one knows which holds the result.
#include "check.h"

#pragma heddle
void settle(int n, int* now, int* next, int* result) {
  for (int sweep = 0; sweep < 1000; sweep++) {
    int moved = 0;
    for (int i = 0; i < n; i++) {
      next[i] = now[i] / 2;
      moved += next[i] != now[i];
    }
    int* spare = now;
    now = next;
    next = spare;
    if (moved == 0) break;
  }
  for (int i = 0; i < n; i++) result[i] = now[i] + i;
}

int main(void) {
  for (int n = 0; n < 400; n += 133) {
    int* a = NEW(int, n);
    int* b = NEW(int, n);
    int* result = NEW(int, n);
    FILL(int, a, n, -900, 900, 1);
    settle(n, a, b, result);
    SHOW_INT(int, "result", result, n);
    free(a), free(b), free(result);
  }
  return 0;
}
