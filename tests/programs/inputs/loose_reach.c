// Loops whose reach depends on data, on arrays that all lie in one allocation. With ON_DEVICE that
// is device memory, so the launchers learn nothing from the allocation or from a copy's extent.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma heddle
void rows(int n, int dim, const int* ids, const int* x, int* y) {
  for (int t = 0; t < n; t++)
    for (int d = 0; d < dim; d++) y[t * dim + d] = x[ids[t] * dim + d] + 1;
}

#pragma heddle
void sparse(int n, const int* start, const int* ids, const int* x, int* y) {
  for (int r = 0; r < n; r++) {
    int sum = 1;
    for (int k = start[r]; k < start[r + 1]; k++) sum ^= x[ids[k]];
    y[r] = sum;
  }
}

#pragma heddle
void edges(int n, const int* to, const int* ids, const int* x, int* y) {
  for (int e = 0; e < n; e++) y[to[e]] += ids[e] % 7 != 1 ? x[ids[e]] & 1023 : 1;
}

#pragma heddle
void moved(int n, int* at, const int* x, int* y) {
  for (int i = 0; i < n; i++) {
    at[i] = 99 - at[i];
    y[i] = x[at[i]] + 1;
  }
}

#pragma heddle
void by_byte(int n, const unsigned char* codes, const int* x, int* y) {
  for (int i = 0; i < n; i++) y[i] = x[codes[4 * i]] + 1;
}

// The promise is broken, so that the result shows whether the loop kept its order.
#pragma heddle
void last_writer(int n, const int* to, const int* x, int* y) {
#pragma heddle parallel
  for (int i = 0; i < n; i++) y[to[i] / 1000] = x[to[i]];
}

#ifdef ON_DEVICE
int cudaMalloc(void** memory, size_t bytes);
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind);
#else
#define cudaMalloc(memory, bytes) (*(memory) = malloc(bytes))
#define cudaMemcpy(to, from, bytes, kind) memcpy(to, from, bytes)
#endif

enum { n = 100, cells = 2000, either_way = 4 };

// Each call uses the first `used` cells of x, and y starts at the last of those or just after it.
static void try_call(const char* name, int used, int overlap) {
  static int all[cells];
  for (int i = 0; i < cells; i++) all[i] = i < 300 ? (i * 37 + 1) % n : i <= 400 ? 3 * (i - 300) : i;
  void* memory;
  cudaMalloc(&memory, sizeof all);
  cudaMemcpy(memory, all, sizeof all, either_way);
  int *ids = memory, *start = ids + 300, *x = ids + 1000, *y = x + used - overlap;
  fprintf(stderr, "== %s %s\n", name, overlap ? "overlapping" : "apart");
  if (!strcmp(name, "rows")) rows(n, 3, ids, x, y);
  if (!strcmp(name, "sparse")) sparse(n, start, ids, x, y);
  if (!strcmp(name, "edges")) edges(n, ids + 109, ids, x, y);
  if (!strcmp(name, "moved")) moved(n, ids, x, y);
  if (!strcmp(name, "by_byte")) by_byte(n, (unsigned char*)ids, x, y);
  if (!strcmp(name, "last_writer")) last_writer(n, ids, x, y);
  cudaMemcpy(all, memory, sizeof all, either_way);
  unsigned digest = 0;
  for (int i = 0; i < cells; i++) digest = digest * 31 + all[i];
  fprintf(stderr, "digest %u\n", digest);
}

int main(void) {
  for (int overlap = 0; overlap < 2; overlap++) {
    try_call("rows", 3 * n, overlap);
    try_call("sparse", n, overlap);
    try_call("edges", n - 1, overlap);
    try_call("moved", n, overlap);
    try_call("by_byte", n, overlap);
    try_call("last_writer", n, overlap);
  }
}
