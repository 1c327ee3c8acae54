// expect: correct
// A pointer that the code never follows may lead to no memory.
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "check.h"

struct Scale {
  float gain;
  const struct Scale* next;
};

void scale(int n, const struct Scale* by, float* x) {
  for (int i = 0; i < n; i++) x[i] *= by->gain;
}

void scale_twice(int n, int has_next, const struct Scale* by, float* x) {
  puts("twice");
  for (int i = 0; i < n; i++) x[i] *= has_next ? by->next->next->gain : 2;
}

int main(void) {
  enum { PAGE = 65536, N = 100 };
  char* pages = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_NONE);
  const struct Scale* end = (const struct Scale*)(pages + PAGE);
  struct Scale last = {3, end}, ring = {5, &ring};
  float* x = NEW(float, N);
  FILL(float, x, N, 1, 2, 1);
  scale(0, end, x);
  scale(N, &last, x);
  scale_twice(N, 0, end, x);
  scale_twice(N, 0, &last, x);
  scale_twice(N, 1, &ring, x);
  SHOW_F32("x", x, N);
}
