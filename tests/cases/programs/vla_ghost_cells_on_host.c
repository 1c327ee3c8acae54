// expect: copies 99000
// Variable-length arrays on the stack, whose periodic ghost cells the host sets and a CHECK macro tests each step.
// A hand port moves 32,976 bytes: u up and down (16,008 each), and 20 bytes a step.
#include "check.h"

#define CHECK(condition)                                              \
  do {                                                                \
    if (!(condition)) {                                               \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      exit(2);                                                        \
    }                                                                 \
  } while (0)

static void upwind(int n, const int u[n + 2], int next[n + 2]) {
  for (int i = 1; i <= n; i++) next[i] = u[i] - (u[i] - u[i - 1]) / 3 + (u[i + 1] - u[i]) / 16;
}

static void simulate(int n, int steps) {
  int u[n + 2], next[n + 2];
  FILL(int, u, n + 2, 0, 90000, 1);
  for (int step = 0; step < steps; step++) {
    u[0] = u[n];
    u[n + 1] = u[1];
    upwind(n, u, next);
    for (int i = 1; i <= n; i++) u[i] = next[i];
    CHECK(u[n / 2] >= 0 && u[n / 2] < 90000);
    if (step % 12 == 0) printf("step %d\n", step);
  }
  SHOW_INT(int, "u", u + 1, n);
}

int main(int argc, char** argv) {
  simulate(argc > 1 ? atoi(argv[1]) : 4000, 48);
  return 0;
}
