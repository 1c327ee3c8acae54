// expect: parallel
// What the C library grants or refuses, the emulator's heap must too.
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "check.h"

#pragma heddle
void fill(int n, int* a) {
  for (int i = 0; i < n; i++) a[i] = i;
}

static void use(const char* name, void* cells, size_t alignment) {
  const int facts[] = {cells != nullptr, reinterpret_cast<uintptr_t>(cells) % alignment == 0};
  SHOW_INT(int, name, facts, 2);
  if (cells != nullptr) fill(25, static_cast<int*>(cells));
  if (cells != nullptr) SHOW_INT(int, name, static_cast<int*>(cells) + 24, 1);
  free(cells);
}

struct alignas(128) Wide {
  char bytes[128];
};

template <typename T>
static void ask_too_much() {
  const volatile size_t count = (size_t{1} << 60) / sizeof(T);
  int is_thrown = 0;
  try {
    T* volatile cells = new T[count];
    delete[] cells;
  } catch (const std::bad_alloc&) {
    is_thrown = 1;
  }
  SHOW_INT(int, "thrown", &is_thrown, 1);
}

int main() {
  use("no multiple", std::aligned_alloc(64, 100), 64);
  use("small alignment", aligned_alloc(1, 101), 1);
  use("memalign", memalign(48, 100), 64);
  use("no alignment", memalign(0, 100), 1);
  use("valloc", valloc(100), 4096);
  use("too large", aligned_alloc(64, SIZE_MAX - 5), 1);
  ask_too_much<char>();
  ask_too_much<Wide>();
}
