// The harness's own kernels.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace bench {

// Values in [-1, 1). A baseline that ran on zeros would draw less power, and could clock higher.
void fill_with_noise(float* cells, size_t count);

void launch_empty_kernel(cudaStream_t stream);

// Keeps the device busy while the host enqueues a dozen calls.
void hold_device();

// One 16-byte vector a thread.
void copy_vectors(const float4* from, float4* to, size_t count, cudaStream_t stream);

void add_bias_and_relu(int rows, int cols, const float* bias, float* y, cudaStream_t stream);

}  // namespace bench
