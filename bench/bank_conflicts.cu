// For each layout, one warp stores to shared memory once and loads once. Nsight Compute's counters
// can then be set beside the turns that tests/analysis/address_model_test.cpp expects.
#include <cuda_runtime.h>

#include <cstdio>

namespace {

constexpr int lanes = 32;

struct Layout {
  int cell_of[lanes];
};

// The two layouts are equal. The compiler does not know that, and so keeps the load.
template <typename T>
__global__ void store_and_load(Layout stored, Layout loaded, T* data) {
  __shared__ T tile[lanes * (lanes + 1)];
  tile[stored.cell_of[threadIdx.x]] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[loaded.cell_of[threadIdx.x]];
}

template <typename T>
void run(const char* name, int (*cell_of)(int lane), void* data) {
  Layout layout{};
  for (int lane = 0; lane < lanes; ++lane) layout.cell_of[lane] = cell_of(lane);
  std::printf("%2zu bytes at cell %s\n", sizeof(T), name);
  store_and_load<<<1, lanes>>>(layout, layout, static_cast<T*>(data));
}

#define RUN(cell) run<T>(#cell, []([[maybe_unused]] int lane) { return cell; }, data)

template <typename T>
void run_layouts(void* data) {
  RUN(0);
  RUN(lane);
  RUN(lane * 2);
  RUN(lane * 4);
  RUN(lane * 32);
  RUN(lane * 33);
  RUN(lane * 32 + (5 ^ lane));
  RUN(lane % 8);
  RUN(lane / 8);
  RUN(lane % 8 * 32 + lane / 8);
  RUN(lane / 8 * 32 + lane % 8);
  RUN(lane / 8 * 32);
}

}  // namespace

int main() {
  void* data = nullptr;
  if (cudaMalloc(&data, lanes * sizeof(float4)) != cudaSuccess) return 2;
  run_layouts<float>(data);
  run_layouts<float2>(data);
  run_layouts<float4>(data);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
