// expect: correct
// A bound that the loop changes through a pointer, and fields behind a null pointer that the loop never follows.
#include "check.h"

typedef struct { int gain; } Tuning;
typedef struct { int count; int* cells; const Tuning* tuning; } Job;

#pragma heddle
void count_down(int* elsewhere, int aliased) {
  int limit = 9, rounds = 0;
  int* target = aliased ? &limit : elsewhere;
  fflush(stdout);
  for (int i = 0; i < limit; i++) {
    --*target;
    rounds++;
  }
  printf("# exact rounds\n%d\n", rounds);
}

#pragma heddle
void amplify(Job* job) {
  for (int i = 0; i < job->count; i++) job->cells[i] *= job->tuning ? job->tuning->gain : 2;
}

#pragma heddle
void offset(int n, const Tuning* tuning, int* a) {
  for (int i = 0; i < n; i++) a[i] += tuning ? tuning->gain : 1;
}

int main(void) {
  int cells[40];
  FILL(int, cells, 40, 1, 9, 1);
  count_down(cells, 0);
  count_down(cells, 1);
  const Tuning loud = {5};
  offset(40, NULL, cells);
  offset(40, &loud, cells);
  Job jobs[] = {{40, cells, NULL}, {40, cells, &loud}};
  amplify(&jobs[0]);
  amplify(&jobs[1]);
  SHOW_INT(int, "cells", cells, 40);
  return 0;
}
