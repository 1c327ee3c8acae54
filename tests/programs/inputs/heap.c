// Takes memory in every way, works on it in regions, and hands some to the C library.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma heddle
void add(int n, int* a) {
  for (int i = 0; i < n; i++) a[i] += i;
}

#pragma heddle
void twice(int n, int* a) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}

int main(void) {
  int* zeros = calloc(100, sizeof *zeros);
  int* grown = realloc(NULL, 10 * sizeof *grown);
  void* paged = NULL;
  if (posix_memalign(&paged, 4096, 100 * sizeof(int)) != 0) return 1;
  memset(grown, 0, 10 * sizeof *grown);
  memset(paged, 0, 100 * sizeof(int));
  add(100, zeros);
  add(10, grown);
  grown = realloc(grown, 1000 * sizeof *grown);
  add(10, grown);
  add(100, paged);
  int local[4] = {1, 2, 3, 4};
  twice(4, local);
  printf("%d %d %d %d %d\n", zeros[99], grown[9], ((int*)paged)[50], local[3],
         (int)((uintptr_t)paged % 4096));

  char text[] = "a line that outgrows its buffer\n";
  size_t room = 2;
  char* line = malloc(room);
  FILE* in = fmemopen(text, strlen(text), "r");
  if (getline(&line, &room, in) < 0) return 1;
  char* copy = realloc(strdup(line), 100);
  volatile size_t too_many = SIZE_MAX / 2;
  printf("%d %s", calloc(too_many, 4) == NULL, copy);
  fclose(in);
  free(zeros), free(grown), free(paged), free(line), free(copy), free(NULL);
  return 0;
}
