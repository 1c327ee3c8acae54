// Kernels for the emulator's checks. Most are right or broken according to their arguments.
// The program runs the one scenario that its argument names.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "careful_reads.h"

namespace {
namespace heddle {
// Vendor primitives: begin.
#error The emulator must replace this block.
// Vendor primitives: end.
}  // namespace heddle

struct __align__(16) Four {
  float cell[4];
};

constexpr int bounded_threads = 64;

__global__ void atomics() {
  int whole = 2147483647;
  float tiny = 0;
  double wide = 0;
  const int old = atomicAdd(&whole, 1);
  atomicAdd(&tiny, 1e-40f);
  atomicAdd(&wide, 1e-310);
  printf("%d %d %g %g\n", old, whole, tiny, wide);
}

// Copies across the end of a mapping, by each of the runtime's two ways.
void read_carefully() {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = (char*)mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, page, PROT_READ | PROT_WRITE);
  memcpy(pages + page - 2, "ab", 2);
  const uintptr_t end = heddle_common::as_address(pages + page);
  for (const bool use_pipe : {false, true}) {
    char text[] = "....";
    heddle_common::CarefulReader(use_pipe).copy(text, {end - 2, end + 2});
    puts(text);
  }
}

// Valid from `shift` cells past a 256-byte boundary, with the values 0, 1, 2 and so on.
float* counting(int cells, int shift = 0) {
  void* allocation = nullptr;
  cudaMalloc(&allocation, (shift + cells) * sizeof(float));
  float* array = static_cast<float*>(allocation) + shift;
  heddle_emulator::narrow_allocation(array, cells * sizeof(float));
  for (int i = 0; i < cells; ++i) array[i] = i;
  return array;
}

__global__ void __launch_bounds__(bounded_threads) bounded() {}
__global__ void nothing() {}
__global__ void show(const float* x, int i) { printf("%g\n", x[i]); }
__global__ void increment(float* x, int i) { x[i] += 1; }
__global__ void add(int a, int b) { printf("%d\n", a + b); }
__global__ void funnel(unsigned by) { printf("%x\n", __funnelshift_r(0x33221100, 0x77665544, by)); }
__global__ void load_vector(const float* x) {
  printf("%g\n", heddle::load_aligned<Four>(x).cell[3]);
}
__global__ void store_vector(float* x) { heddle::store_aligned(x, Four{}); }
__global__ void say_position() { printf("%u.%u\n", blockIdx.x, threadIdx.x); }

__global__ void shuffle_below(unsigned limit, int width) {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread >= limit) return;
  const unsigned next = heddle::shuffle_word(thread, threadIdx.x + 1, width);
  if (thread == 7) printf("%u\n", next);
}

__global__ void mark(float* x) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned i = block * blockDim.x * blockDim.y * blockDim.z + thread;
  x[i] -= i + 1;
}

__global__ void shared_subscript(int column) {
  __shared__ float tile[4][8];
  tile[1][column] = 1;
  printf("%g\n", tile[1][0]);
}

__device__ __attribute__((noinline)) void set(float* cells, int i) { cells[i] = 1; }

__global__ void shared_pointer(int i) {
  __shared__ __align__(16) float tile[2][3];
  set(&tile[0][0], i);
}

__global__ void shared_vector(int i) {
  __shared__ __align__(16) float tile[7];
  heddle::store_aligned(&tile[i], Four{});
}

__global__ void shared_leftover() {
  __shared__ float cell[1];
  printf("%g\n", cell[0]);
  cell[0] = 1;
}

__global__ void barrier_below(unsigned threads) {
  if (threadIdx.x < threads) __syncthreads();
}

__global__ void two_barriers() {
  if (threadIdx.x % 2 == 0) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}

// Rotates x by two cells, with the barrier numbered `missing` left out.
__global__ void rotate(float* x, int missing) {
  __shared__ float first[64];
  __shared__ float second[64];
  first[threadIdx.x] = x[threadIdx.x];
  if (missing != 1) __syncthreads();
  second[threadIdx.x] = first[(threadIdx.x + 1) % 64];
  if (missing != 2) __syncthreads();
  x[threadIdx.x] = second[(threadIdx.x + 1) % 64];
}

void count_wrong_rotations(int missing) {
  float* x = counting(64);
  rotate<<<1, 64>>>(x, missing);
  int wrong = 0;
  for (int i = 0; i < 64; ++i) wrong += x[i] != (i + 2) % 64;
  puts(wrong == 0 ? "right" : "wrong");
}

__global__ void copy_in_groups(const float* x) {
  __shared__ float tile[3];
  for (int i = 0; i < 3; ++i) tile[i] = 9;
  heddle::copy_async(&tile[0], x);
  heddle::commit_copies();
  heddle::copy_async(&tile[1], x + 1);
  heddle::commit_copies();
  heddle::copy_async(&tile[2], x + 2);
  printf("%g %g %g\n", tile[0], tile[1], tile[2]);
  heddle::wait_copies<1>();
  printf("%g %g %g\n", tile[0], tile[1], tile[2]);
  heddle::wait_copies<0>();
  printf("%g %g %g\n", tile[0], tile[1], tile[2]);
}

template <typename T>
__device__ void copy_as(float* to, const float* from) {
  heddle::copy_async(reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from));
}

__global__ void copy_cells(const float* x, int to, int bytes) {
  __shared__ __align__(16) float tile[7];
  if (bytes == 2) copy_as<short>(&tile[to], x);
  if (bytes == 4) copy_as<float>(&tile[to], x);
  if (bytes == 16) copy_as<Four>(&tile[to], x);
}

// Lane 0 has no cell to copy. Each other lane names the place `gap` on from its neighbour's.
__global__ void copy_by_wave(const float* x, int gap) {
  __shared__ float tile[128];
  heddle::copy_async_or_fill(&tile[threadIdx.x * gap], threadIdx.x > 0, x + threadIdx.x, -1.0F);
  heddle::commit_copies();
  heddle::wait_copies<0>();
  __syncthreads();
  if (threadIdx.x == 0) printf("%g %g %g %g\n", tile[0], tile[1], tile[2], tile[63]);
}

__global__ void copy_by_half_a_wave(const float* x) {
  __shared__ float tile[64];
  if (threadIdx.x < 32) heddle::copy_async(&tile[threadIdx.x], x);
}

__global__ void swap_ends() {
  const uint32_t other = heddle::shuffle_word(threadIdx.x, 63 - threadIdx.x, 64);
  if (threadIdx.x == 1) printf("%u\n", other);
}

__global__ void copy_to_global(float* x) { heddle::copy_async(x, x + 1); }

void mark_every_thread() {
  const int threads = 4 * 3 * 5 * 6 * 2 * 7;
  float* x = counting(threads);
  if (x != nullptr)
    mark<<<dim3(4, 3, 5),  // Not a launch: a<<<b.
           dim3(6, 2, 28 >> 2), 0, nullptr>>>(x);
  int once = 0;
  for (int i = 0; i < threads; ++i) once += x[i] == -1;
  printf("%d\n", once);
}

enum class GridFault { None, NoBarrier, OneBlockLeaves, TwoBarriers };

// Each block keeps its number in shared memory, and adds the next block's to it.
__global__ void __launch_bounds__(bounded_threads) pass_round(float* x, GridFault fault) {
  __shared__ unsigned own[1];
  if (threadIdx.x == 0) x[blockIdx.x] = own[0] = 10 * (blockIdx.x + 1);
  if (fault == GridFault::OneBlockLeaves && blockIdx.x == 1) return;
  if (fault == GridFault::TwoBarriers && blockIdx.x == 1) {
    heddle::sync_grid();
  } else if (fault != GridFault::NoBarrier) {
    heddle::sync_grid();
  }
  if (threadIdx.x == 0) x[gridDim.x + blockIdx.x] = own[0] + x[(blockIdx.x + 1) % gridDim.x];
}

void pass_round_together(GridFault fault, int blocks = 3, int threads = 8) {
  float* x = counting(8);
  heddle::launch_together(pass_round, blocks, threads, nullptr, x, fault);
  printf("%g %g %g\n", x[3], x[4], x[5]);
}

// Each block fills its rows with its number, and reads one cell after the others have had a turn.
__global__ void keep_rows(float* x, int rows, int cell) {
  extern __shared__ __align__(16) float tile[][2];
  for (int row = threadIdx.x; row < rows; row += blockDim.x) tile[row][1] = blockIdx.x + 1;
  if (gridDim.x > 1) heddle::sync_grid();
  __syncthreads();
  if (threadIdx.x == 0) x[blockIdx.x] = (&tile[0][0])[cell];
}

void keep_rows_in(size_t bytes, int cell, int blocks = 1) {
  float* x = counting(3);
  const heddle_emulator::Kernel kernel = {"keep_rows", 8, 1, blocks > 1};
  heddle_emulator::Launch(keep_rows, kernel, blocks, 8, bytes)(x, bytes / 8, cell);
  for (int block = 0; block < blocks; ++block) printf("%g ", x[block]);
}

void keep_many_rows() {
  const auto most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  printf("%d ", cudaFuncSetAttribute(keep_rows, most, 1 << 20));
  cudaFuncSetAttribute(keep_rows, most, 200000);
  keep_rows_in(200000, 49999);
}

float* fresh() {
  void* allocation = nullptr;
  cudaMalloc(&allocation, sizeof(float));
  return static_cast<float*>(allocation);
}

float* freed() {
  float* x = fresh();
  cudaFree(x);
  return x;
}

float host[8];

const struct {
  const char* name;
  void (*run)();
} scenarios[] = {
    {"every_thread", mark_every_thread},
    {"funnel", [] { funnel<<<1, 1>>>(40); }},
    {"largest_launches",
     [] {
       nothing<<<dim3(1, 65535), 1>>>();
       nothing<<<1, dim3(16, 1, 64)>>>();
       bounded<<<1, 64>>>();
     }},
    {"grid_barrier", [] { pass_round_together(GridFault::None); }},
    {"no_grid_barrier", [] { pass_round_together(GridFault::NoBarrier); }},
    {"one_block_leaves", [] { pass_round_together(GridFault::OneBlockLeaves); }},
    {"two_grid_barriers", [] { pass_round_together(GridFault::TwoBarriers); }},
    {"too_many_together", [] { pass_round_together(GridFault::None, 4); }},
    {"together_over_bounds", [] { pass_round_together(GridFault::None, 3, 65); }},
    {"grid_barrier_apart", [] { pass_round<<<3, 8>>>(counting(8), GridFault::None); }},
    {"atomics", [] { atomics<<<1, 1>>>(); }},
    {"careful_reads", [] { read_carefully(); }},
    {"empty_grid", [] { nothing<<<0, 1>>>(); }},
    {"empty_block", [] { nothing<<<1, dim3(1, 0)>>>(); }},
    {"negative_grid", [] { nothing<<<-1, 1>>>(); }},
    {"tall_grid", [] { nothing<<<dim3(1, 65536), 1>>>(); }},
    {"deep_block", [] { nothing<<<1, dim3(1, 1, 65)>>>(); }},
    {"large_block", [] { nothing<<<1, dim3(33, 32)>>>(); }},
    {"over_bounds", [] { bounded<<<1, 65>>>(); }},
    {"dynamic_together", [] { keep_rows_in(24, 5, 3); }},
    {"dynamic_fresh", [] { keep_rows_in(24, 1), keep_rows_in(4, 0); }},
    {"dynamic_before", [] { keep_rows_in(24, -1); }},
    {"dynamic_after", [] { keep_rows_in(64, 7), keep_rows_in(28, 7); }},
    {"dynamic_unasked", [] { nothing<<<1, 1, 49153>>>(); }},
    {"dynamic_asked", keep_many_rows},
    {"host_pointer", [] { show<<<1, 1>>>(host, 0); }},
    {"load_after", [] { show<<<1, 1>>>(counting(5), 5); }},
    {"load_before", [] { show<<<1, 1>>>(counting(5, 2), -1); }},
    {"load_far", [] { show<<<1, 1>>>(counting(5), 100000); }},
    {"load_freed", [] { show<<<1, 1>>>(freed(), 0); }},
    {"load_fresh", [] { show<<<1, 1>>>(fresh(), 0); }},
    {"load_just_before", [] { show<<<1, 1>>>(counting(5, 1), -1); }},
    {"store_just_before", [] { increment<<<1, 1>>>(counting(5, 1), -1); }},
    {"copy_past_device", [] { cudaMemcpy(host, counting(5), 21, cudaMemcpyDeviceToHost); }},
    {"copy_past_host", [] { cudaMemcpy(counting(5), malloc(19), 20, cudaMemcpyHostToDevice); }},
    {"overflow", [] { add<<<1, 1>>>(2147483647, 1); }},
    {"vector_inside", [] { load_vector<<<1, 1>>>(counting(7, 1) + 3); }},
    {"vector_misaligned", [] { load_vector<<<1, 1>>>(counting(8) + 2); }},
    {"vector_before", [] { load_vector<<<1, 1>>>(counting(8, 1) - 1); }},
    {"vector_after", [] { store_vector<<<1, 1>>>(counting(7) + 4); }},
    {"shared_inside",
     [] {
       shared_pointer<<<1, 1>>>(5);
       shared_vector<<<1, 1>>>(0);
       shared_subscript<<<1, 1>>>(0);
     }},
    {"shared_past_row", [] { shared_subscript<<<1, 1>>>(8); }},
    {"shared_after", [] { shared_pointer<<<1, 1>>>(6); }},
    {"shared_before", [] { shared_pointer<<<1, 1>>>(-1); }},
    {"shared_vector_after", [] { shared_vector<<<1, 1>>>(4); }},
    {"shared_vector_misaligned", [] { shared_vector<<<1, 1>>>(1); }},
    {"shared_leftover", [] { shared_leftover<<<2, 1>>>(); }},
    {"barrier_for_all", [] { barrier_below<<<3, 1024>>>(1024); }},
    {"barrier_for_some", [] { barrier_below<<<1, 32>>>(31); }},
    {"shuffle_in_rows", [] { shuffle_below<<<1, dim3(4, 8)>>>(12, 4); }},
    {"shuffle_for_some", [] { shuffle_below<<<1, 64>>>(40, 32); }},
    {"shuffle_uneven", [] { shuffle_below<<<1, 3>>>(3, 3); }},
    {"two_barriers", [] { two_barriers<<<1, 2>>>(); }},
    {"both_barriers", [] { count_wrong_rotations(0); }},
    {"no_first_barrier", [] { count_wrong_rotations(1); }},
    {"no_second_barrier", [] { count_wrong_rotations(2); }},
    {"order", [] { say_position<<<16, 8>>>(); }},
    {"async_groups", [] { copy_in_groups<<<1, 1>>>(counting(3)); }},
    {"async_before", [] { copy_cells<<<1, 1>>>(counting(4, 1) - 1, 0, 4); }},
    {"async_source_misaligned", [] { copy_cells<<<1, 1>>>(counting(8) + 1, 0, 16); }},
    {"async_target_misaligned", [] { copy_cells<<<1, 1>>>(counting(8), 2, 16); }},
    {"async_target_after", [] { copy_cells<<<1, 1>>>(counting(8), 4, 16); }},
    {"async_two_bytes", [] { copy_cells<<<1, 1>>>(counting(8), 0, 2); }},
    {"wave_in_a_row", [] { copy_by_wave<<<1, 64>>>(counting(64), 1); }},
    {"wave_with_gaps", [] { copy_by_wave<<<1, 64>>>(counting(64), 2); }},
    {"wave_half", [] { copy_by_half_a_wave<<<1, 64>>>(counting(64)); }},
    {"wave_shuffle", [] { swap_ends<<<1, 64>>>(); }},
    {"wide_grid", [] { nothing<<<1 << 22, 1024>>>(); }},
    {"async_to_global", [] { copy_to_global<<<1, 1>>>(counting(2)); }},
};

}  // namespace

extern "C" int run_scenario(const char* name) {
  for (const auto& scenario : scenarios) {
    if (strcmp(scenario.name, name) != 0) continue;
    scenario.run();
    return 0;
  }
  return 2;
}
