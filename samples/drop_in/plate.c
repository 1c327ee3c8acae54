#include "plate.h"

#include <stdlib.h>

void conduct(double* plate, int steps) {
  double* next = malloc(N * N * sizeof *next);
  if (!next) abort();
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        next[i * N + j] = 0.25 * (plate[(i - 1) * N + j] + plate[(i + 1) * N + j] +
                                  plate[i * N + j - 1] + plate[i * N + j + 1]);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) plate[i * N + j] = next[i * N + j];
  }
  free(next);
}

double total_heat(const double* plate) {
  double sum = 0;
  for (int i = 0; i < N * N; i++) sum += plate[i];
  return sum;
}
