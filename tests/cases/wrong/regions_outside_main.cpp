// expect: parallel
// Regions run before any kernel is registered, and after the vendor's runtime has unloaded.
#include "check.h"

static int cells[40000];

// The sum takes scratch memory.
#pragma heddle
void step(int n, int* a) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] & 3;
  for (int i = 0; i < n; i++) a[i] += i + sum;
}

static void show(const char* when) {
  step(40000, cells);
  SHOW_INT(int, when, cells + 39997, 3);
}

__attribute__((constructor(101))) static void first() {
  show("early constructor");
  atexit([] { show("early exit handler"); });
}

__attribute__((constructor)) static void start() { show("constructor"); }
__attribute__((destructor)) static void end() { show("destructor"); }

static struct Idle {
  ~Idle() { show("global's destructor"); }
} idle;

static const int initial = (show("initializer"), 0);

int main() {
  atexit([] { show("exit handler"); });
  show("main");
  static Idle late;
  return initial;
}
