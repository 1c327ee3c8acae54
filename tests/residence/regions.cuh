// Regions in the form that heddle generates, for the emulator or nvcc.
#pragma once

#include "heddle_drop_in.h"

#ifdef HEDDLE_EMULATOR
#define LAUNCH(kernel) heddle_emulator::Launch(kernel, {#kernel}, 2, 4)
#else
#define LAUNCH(kernel) kernel<<<256, 256>>>
#endif

#define FOR_THREADS(i, n) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

const heddle_runtime::Registration registration("mix");

// y[i] = 3 * y[i] + x[i] + 1 for every `step`th i. The arrays are the same, or apart.
struct Mix {
  int n;
  const unsigned* x;
  unsigned* y;
  int step = 1;
  int possible = 0;  // So many cells beyond them may be written, for all that the host knows.
  bool overwrites = false;  // Then y[i] = x[i] + 1.
  bool fails = false;       // After it has written.
  size_t scratch_bytes = 0;
  heddle_runtime::Work work = {};

  __host__ __device__ void apply(int i) const {
    if (i % step == 0) y[i] = (overwrites ? 0 : 3 * y[i]) + x[i] + 1;
  }
};

__global__ void mix_kernel(Mix it) { FOR_THREADS(i, it.n) it.apply(i); }

inline bool mix(const Mix& it) {
  using namespace heddle_runtime;
  Region region("mix", "mix.c:1");
  const Argument arrays[] = {{"x", it.x}, {"y", it.y}};
  region.takes(arrays);
  region.facts.may_be_undone = it.fails;
  region.facts.takes_scratch = it.scratch_bytes > 0;
  if (it.work.operations > 0)
    costs(region, it.work.operations, 1, it.work.in_order, it.work.is_guessed);
  const auto footprint = [&] {
    for (const int i : {0, it.n - 1}) {
      read(region, it.x, i);
      write(region, it.y, i);
    }
    if (it.overwrites) overwrite(region, it.y, 0, it.n - 1);
    if (it.possible > 0) may_write(region, it.y, it.n + it.possible - 1);
  };
  const auto launch = [&] {
    Mix there = it;
    there.x = region.on_device(it.x);
    there.y = region.on_device(it.y);
    LAUNCH(mix_kernel)(there);
    void* scratch = nullptr;
    if (it.scratch_bytes > 0 && cudaMalloc(&scratch, it.scratch_bytes) == cudaSuccess)
      cudaFree(scratch);
    return it.fails ? cudaErrorAssert : cudaGetLastError();
  };
  if (region.run(footprint, launch)) return true;
  for (int i = 0; i < it.n; ++i) it.apply(i);
  return false;
}

__global__ void gather_kernel(int n, const unsigned* index, const unsigned* x, unsigned* y) {
  FOR_THREADS(i, n) y[i] = x[index[i]];
}

inline int footprints = 0;

inline void gather(int n, const unsigned* index, const unsigned* x, unsigned* y, bool by_extremes) {
  using namespace heddle_runtime;
  Region region("gather");
  const uint64_t key[] = {bits_of(n), bits_of(index), bits_of(x), bits_of(y)};
  region.has_hulls_by(key);
  const auto footprint = [&] {
    ++footprints;
    overwrite(region, y, 0, n - 1);
    for (int i = 0; i < n && !by_extremes; ++i) read(region, x, peek(region, index, i));
    if (!by_extremes) return;
    read(region, x, least(region, index, 0, n - 1));
    read(region, x, greatest(region, index, 0, n - 1));
  };
  region.run(footprint, [&] {
    LAUNCH(gather_kernel)(n, region.on_device(index), region.on_device(x), region.on_device(y));
    return cudaGetLastError();
  });
}

__global__ void rows_kernel(int n, int m, unsigned* const* rows, int* marks) {
  FOR_THREADS(i, n * m)++ rows[i / m][i % m];
  if (blockIdx.x + threadIdx.x == 0) ++*marks;
}

// Each call counts as a slow run.
inline void raise_rows(int n, int m, unsigned* const* rows) {
  using namespace heddle_runtime;
  Region region("raise_rows");
  const auto* table = reinterpret_cast<const uint64_t*>(rows);
  const auto* view = reinterpret_cast<const unsigned*>(rows);
  const uint64_t key[] = {bits_of(n), bits_of(m), bits_of(rows)};
  region.has_hulls_by(key);
  const auto footprint = [&] {
    ++footprints;
    for (int i = 0; i < n; ++i) {
      for (const int j : {0, m - 1})
        write(region, view, peek_row(region, view, table, i, 1, true) + j);
    }
  };
  region.run(footprint, [&] {
    LAUNCH(rows_kernel)(n, m, region.on_device(rows), SlowPath{"rows.c:2", "it says so"}.marks());
    return cudaGetLastError();
  });
}
