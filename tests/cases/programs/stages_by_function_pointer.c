// expect: copies 145000
// A table of function pointers runs the stages, over arrays that lie in one global struct beside its counters.
// A hand port moves 48,288 bytes: height and rain up, height down (16,000 each), and 8 bytes a step.
#include <string.h>

#include "check.h"

enum { N = 4000, STEPS = 36 };

static struct World {
  int step;
  int height[N];
  long runs[3];
  int rain[N];
  int runoff[N];
  char last[16];
} world;

static void pour(struct World* w) {
  for (int i = 0; i < N; i++) w->height[i] += w->rain[i];
}

static void spill(struct World* w) {
  for (int i = 0; i < N; i++) w->runoff[i] = w->height[i] / 8;
}

static void flow(struct World* w) {
  for (int i = 1; i < N; i++) w->height[i] += w->runoff[i - 1] - w->runoff[i];
}

static const struct {
  const char* name;
  void (*run)(struct World*);
} stages[] = {{"pour", pour}, {"spill", spill}, {"flow", flow}};

int main(void) {
  FILL(int, world.height, N, 0, 5000, 1);
  FILL(int, world.rain, N, 0, 20, 2);
  for (world.step = 0; world.step < STEPS; world.step++) {
    for (size_t s = 0; s < sizeof stages / sizeof *stages; s++) {
      stages[s].run(&world);
      world.runs[s]++;
      strcpy(world.last, stages[s].name);
    }
    printf("%s %d %d\n", world.last, world.height[1], world.height[N - 1]);
  }
  SHOW_INT(long, "runs", world.runs, 3);
  SHOW_INT(int, "height", world.height, N);
  return 0;
}
