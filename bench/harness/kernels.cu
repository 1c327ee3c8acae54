#include "kernels.h"

#include "device.h"
#include "noise.h"

namespace bench {
namespace {

constexpr int threads = 256;

unsigned blocks_for(size_t count) { return static_cast<unsigned>((count + threads - 1) / threads); }

__device__ size_t thread_index() { return size_t{blockIdx.x} * threads + threadIdx.x; }

__global__ void noise_kernel(float* cells, size_t count) {
  const size_t at = thread_index();
  if (at < count) cells[at] = noise<float>(at);
}

__global__ void empty_kernel() {}

__global__ void hold_kernel(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) continue;
}

__global__ void copy_kernel(const float4* from, float4* to, size_t count) {
  const size_t at = thread_index();
  if (at < count) to[at] = from[at];
}

__global__ void bias_relu_kernel(unsigned vectors, unsigned row_vectors, const float4* bias,
                                 float4* y) {
  const unsigned at = blockIdx.x * threads + threadIdx.x;
  if (at >= vectors) return;
  const float4 b = bias[at % row_vectors];
  const float4 v = y[at];
  y[at] = {fmaxf(v.x + b.x, 0), fmaxf(v.y + b.y, 0), fmaxf(v.z + b.z, 0), fmaxf(v.w + b.w, 0)};
}

}  // namespace

void fill_with_noise(float* cells, size_t count) {
  noise_kernel<<<blocks_for(count), threads>>>(cells, count);
  check(cudaGetLastError());
}

void launch_empty_kernel(cudaStream_t stream) {
  empty_kernel<<<1, 1, 0, stream>>>();
  check(cudaGetLastError());
}

void hold_device() {
  hold_kernel<<<1, 1>>>(600000);
  check(cudaGetLastError());
}

void copy_vectors(const float4* from, float4* to, size_t count, cudaStream_t stream) {
  copy_kernel<<<blocks_for(count), threads, 0, stream>>>(from, to, count);
  check(cudaGetLastError());
}

void add_bias_and_relu(int rows, int cols, const float* bias, float* y, cudaStream_t stream) {
  if (cols % 4 != 0) check(cudaErrorInvalidValue);
  const unsigned vectors = rows * (cols / 4);
  bias_relu_kernel<<<blocks_for(vectors), threads, 0, stream>>>(
      vectors, cols / 4, reinterpret_cast<const float4*>(bias), reinterpret_cast<float4*>(y));
  check(cudaGetLastError());
}

}  // namespace bench
