// The host changes the whole array between calls.
#include <stdio.h>

#pragma heddle
void raise_all(int n, int* field) {
  for (int i = 0; i < n; i++) field[i]++;
}

static int cells[20000];

int main(void) {
  for (int step = 0; step < 3; step++) {
    raise_all(20000, cells);
    for (int i = 0; i < 20000; i++) cells[i] -= cells[i] / 9;
  }
  printf("%d\n", cells[5]);
}
