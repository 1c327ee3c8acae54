// expect: parallel
// The pages between rows are forbidden, read-only or unmapped, and some rows are only possible.
#define _DEFAULT_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

#pragma heddle
void copy_rows(int rows, int n, long pitch, const int* from, int* to) {
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++) to[r * pitch + i] = from[r * pitch + i] + r;
}

#pragma heddle
void gather(int n, const long* at, const int* from, int* to) {
  for (int i = 0; i < n; i++) to[i] = from[at[i]];
}

#pragma heddle
void sink(int rows, long pitch, int* restrict height, int* restrict hits) {
  for (int r = 0; r < rows; r++) {
    height[r] -= 5;
    if (height[r] < 0) hits[r * pitch] += r + 1;
  }
}

enum { ROWS = 4, N = 50, UNMAPPED = -1 };

// The room for one more row is as the holes are.
static int* rows_with_holes(long pitch, int holes) {
  const long page = sysconf(_SC_PAGESIZE), bytes = pitch * sizeof(int);
  char* all = mmap(0, (ROWS + 1) * bytes, holes == UNMAPPED ? PROT_NONE : holes,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (int r = 0; r < ROWS; r++) {
    mprotect(all + r * bytes, page, PROT_READ | PROT_WRITE);
    FILL(int, all + r * bytes, N, 0, 99, r);
    if (holes == UNMAPPED) munmap(all + r * bytes + page, bytes - page);
  }
  return (int*)all;
}

static void try_holes(long pitch, int holes) {
  int *from = rows_with_holes(pitch, holes), *to = rows_with_holes(pitch, holes);
  const long last = (ROWS - 1) * pitch, at[] = {last + 7, 3, pitch};
  int picked[3], height[ROWS + 1] = {9, 9, 1, 1, 9};
  copy_rows(ROWS, N, pitch, from, to);
  copy_rows(ROWS, N, -pitch, to + last, from + last);
  gather(3, at, from, picked);
  sink(ROWS + 1, pitch, height, to);
  SHOW_INT(int, "picked", picked, 3);
  for (int r = 0; r < ROWS; r++) SHOW_INT(int, "row", to + r * pitch, 2);
}

int main(void) {
  const long page = sysconf(_SC_PAGESIZE) / sizeof(int);
  try_holes(2 * page, PROT_NONE);
  try_holes(3 * page, PROT_READ);
  try_holes(300 * page, UNMAPPED);
  try_holes(1L << 34, PROT_NONE);
}
