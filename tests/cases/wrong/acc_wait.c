// expect: parallel
// flags: -fopenacc
// The call waits for the host's queues, and still runs the loop on the device.
#include "check.h"

#pragma heddle
void bump(int n, int* x) {
#pragma acc parallel loop async(1) copy(x[0 : n])
  for (int i = 0; i < n; i++) x[i] += 1;
#pragma acc wait
}

int main(void) {
  int* x = NEW(int, 1000);
  FILL(int, x, 1000, 0, 99, 1);
  bump(1000, x);
  SHOW_INT(int, "x", x, 4);
}
