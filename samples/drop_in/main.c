#include <stdio.h>

#include "plate.h"

static double plate[N * N];

int main(void) {
  for (int j = 0; j < N; j++) plate[j] = 100;
  for (int steps = 10; steps <= 30; steps += 10) {
    conduct(plate, 10);
    printf("after %d steps: total heat %.3f\n", steps, total_heat(plate));
  }
  return 0;
}
