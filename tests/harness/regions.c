// Calls the regions of regions.cu. The program runs the one scenario that its argument names.
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int heddle_region_add(int first, int n, const void* x, const void* y);
int heddle_region_short(int n, const int* x, int* y);
int heddle_region_gather(int n, const int* index, const int* x, int* y);
uintptr_t heddle_region_address(const char* x, int cells);
int heddle_region_clamp(int n, const int* x, int* marks);
int heddle_region_failing(void);
int* copy_on_device(const int* cells, int n, int is_managed);
void heddle_watch(const void* address, unsigned long bytes);

static void show(int on_device, const int* x, int n) {
  printf("%s:", on_device ? "device" : "host");
  for (int i = 0; i < n; ++i) printf(" %d", x[i]);
  printf("\n");
}

static void apart(void) {
  static const int x[] = {1, 2, 3, 4};  // In read-only memory, so it must not be copied back.
  int y[] = {10, 20, 30, 40};
  show(heddle_region_add(1, 2, x, y), y, 4);
  show(heddle_region_add(0, 0, x, y), y, 4);
}

static void overlapping(void) {
  int x[] = {1, 1, 1, 1, 1};
  show(heddle_region_add(0, 4, x, x + 1), x, 5);
}

// The arrays fill a page between two that no one may touch, and their bases lie in the first.
static void between_guards(void) {
  const long page = sysconf(_SC_PAGESIZE);
  const int cells = (int)(page / sizeof(int));
  int* base = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(base + cells, page, PROT_READ | PROT_WRITE);
  base[cells] = 3;
  base[2 * cells - 1] = 4;
  heddle_region_add(cells, cells, base, base);
  printf("%d %d\n", base[cells], base[2 * cells - 1]);
}

static void addresses(void) {
  static char bytes[256];
  int kept = 0;
  for (int i = 0; i < 256; ++i) {
    kept += heddle_region_address(bytes + i, 1) % 256 == (uintptr_t)(bytes + i) % 256;
  }
  printf("%d %d %d\n", kept, heddle_region_address(NULL, 0) == 0,
         heddle_region_address(bytes, 0) != 0);
}

static void gather(void) {
  const int x[] = {5, 6, 7};
  int y[] = {2, 0, 1};
  int index[] = {2, 0, 1};
  show(heddle_region_gather(3, index, x, y), y, 3);
}

static void gather_over_its_indexes(void) {
  const int x[] = {5, 6, 7};
  int cells[] = {2, 0, 1};
  show(heddle_region_gather(3, cells, x, cells), cells, 3);  // Written after each peek.
  int* wild = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // Written before the second peek. To go on would run off the mapping.
  show(heddle_region_gather(1 << 30, wild, x, wild + 1), wild, 2);
}

static void read_only(void) {
  static const int x[] = {1, 2, 3};
  show(heddle_region_clamp(3, x, NULL), x, 3);
}

// One array of marks ends at a page that no one may touch, and one at a sanitizer's red zone.
static void possible_cells(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, page, PROT_READ | PROT_WRITE);
  int* all_marks[] = {(int*)(pages + page) - 2, calloc(2, sizeof(int))};
  for (int i = 0; i < 2; ++i) {
    int x[64] = {4, -1};
    all_marks[i][1] = 6;
    show(heddle_region_clamp(64, x, all_marks[i]), all_marks[i], 2);
  }
}

static void device_arrays(void) {
  const int x[] = {5, -6, 7};
  const int index[] = {2, 0, 1};
  int y[3] = {0};
  show(heddle_region_gather(3, copy_on_device(index, 3, 0), x, y), y, 3);
  int* managed = copy_on_device(index, 3, 1);
  show(heddle_region_clamp(3, copy_on_device(x, 3, 0), managed), managed, 3);
}

static void device_array_without_hull(void) {
  int cells[] = {2, 0, 1};
  heddle_region_gather(3, cells, copy_on_device(cells, 3, 0), cells);
}

static void watched(void) {
  const int x[] = {1, 2};
  int y[3] = {0};
  heddle_watch(y + 1, sizeof *y);
  show(heddle_region_add(0, 2, x, y), y, 2);
  heddle_watch(y + 2, sizeof *y);
  show(heddle_region_add(0, 2, x, y), y, 2);
}

static void short_hull(void) {
  int x[4] = {0};
  int y[4] = {0};
  heddle_region_short(4, x, y);
}

static void* add_often(void* y) {
  const int x[] = {1, 2};
  for (int i = 0; i < 50; ++i) heddle_region_add(0, 2, x, y);
  return NULL;
}

static void threads(void) {
  pthread_t thread[4];
  int y[8] = {0};
  for (int i = 0; i < 4; ++i) pthread_create(&thread[i], NULL, add_often, y + 2 * i);
  for (int i = 0; i < 4; ++i) pthread_join(thread[i], NULL);
  show(1, y, 8);
}

static void failing(void) { heddle_region_failing(); }

static void host_crash(void) {
  apart();
  raise(SIGSEGV);
}

static void host_liberties(void) {
  char* leaked = calloc(5, 1);
  const volatile size_t bytes = 4;
  memcpy(leaked, leaked + 1, bytes);
  printf("%d\n", leaked[6] * 0);
}

int main(int count, char** words) {
#define SCENARIO(name) {#name, name}
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {
      SCENARIO(apart),          SCENARIO(overlapping),    SCENARIO(between_guards),
      SCENARIO(addresses),      SCENARIO(gather),         SCENARIO(gather_over_its_indexes),
      SCENARIO(short_hull),     SCENARIO(threads),        SCENARIO(failing),
      SCENARIO(host_crash),     SCENARIO(host_liberties), SCENARIO(read_only),
      SCENARIO(possible_cells), SCENARIO(device_arrays),  SCENARIO(device_array_without_hull),
      SCENARIO(watched),
  };
  for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(scenarios[i].name, words[1]) != 0) continue;
    scenarios[i].run();
    return 0;
  }
  return 2;
}
