// expect: correct
// memset, memcpy and memmove as loops, forward gotos, and pointers that are compared and subtracted within one array.
#include <string.h>

#include "check.h"

#pragma heddle
void shuffle(int n, int* a, int* b, unsigned char* bytes, int byte) {
  size_t size = n * sizeof(int);
  memset(b, 0xff, size);
  memcpy(b + 1, a, sizeof *a * (n - 2));
  memmove(a + 2, a, (n - 2) * sizeof(int));
  memmove(b, b + 3, (n - 3) * sizeof(int));
  memset(bytes + 1, byte, n - 1);
}

#pragma heddle
void first_large(int rows, int cols, const int* a, int* where) {
  for (int r = 0; r < rows; r++) {
    const int *row = a + r * cols, *end = row + cols, *p;
    where[r] = -1;
    if (r % 5 == 0) goto next;
    for (p = row; p != end; p++)
      if (*p > 80) goto found;
    where[r] = -2;
    goto next;
  found:
    where[r] = p - row;
  next:;
  }
}

struct job {
  int count;
  int* cells;
};

static void twice(void* cell) { *(int*)cell *= 2; }

#pragma heddle
void work(void* argument) {
  struct job* job = argument;
  for (int* p = job->cells; p < job->cells + job->count; ++p) twice(p);
}

int main(void) {
  const int n = 240;
  int *a = NEW(int, n), *b = NEW(int, n), where[40];
  unsigned char* bytes = NEW(unsigned char, n);
  FILL(int, a, n, 0, 100, 1);
  FILL(unsigned char, bytes, n, 0, 100, 2);
  shuffle(n, a, b, bytes, 300);
  first_large(40, 6, a, where);
  struct job job = {n - 5, a};
  work(&job);
  SHOW_INT(int, "a", a, n);
  SHOW_INT(int, "b", b, n);
  SHOW_INT(unsigned char, "bytes", bytes, n);
  SHOW_INT(int, "where", where, 40);
  free(a);
  free(b);
  free(bytes);
  return 0;
}
