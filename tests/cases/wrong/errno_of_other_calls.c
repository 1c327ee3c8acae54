// expect: parallel
// errno is read only for what the library's other functions report, so no loop stays on the host.
#include <errno.h>
#include <math.h>
#include <string.h>

#include "check.h"

#pragma heddle
void roots(int n, float* x) {
  for (int i = 0; i < n; i++) x[i] = sqrtf(x[i]);
}

static long number(const char* text) {
  errno = 0;
  const long value = strtol(text, NULL, 10);
  return errno == ERANGE ? -1 : value;
}

static int save(const char* path) {
  FILE* file = fopen(path, "w");
  return file ? fclose(file) : -1;
}

int main(void) {
  const int n = (int)number("1000");
  float* x = NEW(float, n);
  FILL(float, x, n, 0, 9, 1);
  roots(n, x);
  if (save("") != 0) printf("%s %d\n", strerror(errno), errno == ENOENT);
  roots(n, x);
  SHOW_F32("x", x, number("8"));
}
