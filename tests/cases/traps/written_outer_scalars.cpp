// expect: correct
// A written global, field or reference may be a cell of an array that the loop also uses.
#include "check.h"

int position;
long calls;

#pragma heddle
void ramp(int n, float* out) {
  for (position = 0; position < n; position++) out[position] = position + calls;
  calls++;
}

#pragma heddle
void add_up(int n, const int* a, int& total) {
  for (int i = 0; i < n; i++) total += a[i];
}

#pragma heddle
void clear(const int& n, int* a) {
  for (int i = 0; i < n; i++) a[i] = 2;
}

int main() {
  float out[100];
  ramp(100, out);
  ramp(50, out);
  SHOW_F32("out", out, 100);
  SHOW_INT(int, "position", &position, 1);
  SHOW_INT(long, "calls", &calls, 1);
  int a[64];
  FILL(int, a, 64, 10, 60, 1);
  add_up(64, a, a[20]);
  clear(a[5], a);
  SHOW_INT(int, "a", a, 64);
  return 0;
}
