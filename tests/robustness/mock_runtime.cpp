// Calls a launcher, as the vendor's compiler built it, on a runtime that behaves as a real one may.
// No kernel runs. For HIP, the test respells this file.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "kernels.h"

namespace {

bool forgets_errors = false;  // As before ROCm 7, where each call sets the last error.
bool has_pools = true;
bool is_capturing = false;
int calls_to_failure = 0;

cudaError_t last_error = cudaSuccess;
std::string calls;
int allocations = 0;
char own_pool, default_pool;

cudaError_t answer(cudaError_t status = cudaSuccess) {
  if (status != cudaSuccess || forgets_errors) last_error = status;
  return status;
}

// Every call after the one that fails, such as a free, works.
cudaError_t fallible(const char* name) {
  calls += std::string(" ") + name;
  return answer(--calls_to_failure == 0 ? cudaErrorLaunchFailure : cudaSuccess);
}

cudaError_t allocate(void** cells, const char* name) {
  const cudaError_t status = fallible(name);
  allocations += status == cudaSuccess;
  *cells = status == cudaSuccess ? &allocations : nullptr;
  return status;
}

cudaError_t release(const char* name) {
  calls += std::string(" ") + name;
  --allocations;
  return answer();
}

bool try_launcher(const char* title) {
  static float cells[2];
  calls.clear();
  const cudaError_t status = shares_gpu(1 << 20, cells, cells + (1 << 21), nullptr);
  std::printf("%s: %d, %d left:%s\n", title, status, allocations, calls.c_str());
  return status == cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

// Unless this gives zero, the launch goes no further.
int mock_launch() __asm__("__cudaPushCallConfiguration");
int mock_launch() {
  static_cast<void>(fallible("launch"));
  return 1;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return answer();
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  *value = attribute == cudaDevAttrMemoryPoolsSupported && has_pools;
  if (attribute == cudaDevAttrMultiProcessorCount) *value = 100;
  if (attribute == cudaDevAttrMaxThreadsPerMultiProcessor) *value = 2048;
  return answer();
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  if (!has_pools) return answer(cudaErrorNotSupported);
  if (is_capturing) return answer(cudaErrorStreamCaptureUnsupported);
  *pool = reinterpret_cast<cudaMemPool_t>(&own_pool);
  return answer();
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
  *pool = reinterpret_cast<cudaMemPool_t>(&default_pool);
  return answer(has_pools ? cudaSuccess : cudaErrorNotSupported);
}

cudaError_t cudaMallocFromPoolAsync(void** cells, size_t, cudaMemPool_t pool, cudaStream_t) {
  return allocate(cells, reinterpret_cast<char*>(pool) == &own_pool ? "own_pool" : "default_pool");
}

cudaError_t cudaMemcpyAsync(void* to, const void*, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  for (size_t at = 0; at < bytes; ++at) static_cast<char*>(to)[at] = 1;
  return fallible("copy");
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
  calls += " wait";
  return answer();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return answer(); }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return answer(); }
cudaError_t cudaMalloc(void** cells, size_t) { return allocate(cells, "malloc"); }
cudaError_t cudaFreeAsync(void*, cudaStream_t) { return release("free_async"); }
cudaError_t cudaFree(void*) { return release("free"); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

int main(int count, char** /*words*/) {
  forgets_errors = count > 1;
  is_capturing = true;
  try_launcher("capturing");
  is_capturing = false;
  last_error = cudaErrorMemoryAllocation;
  try_launcher("earlier error");
  for (const bool pools : {true, false}) {
    has_pools = pools;
    for (int failing = 1; failing < 99; ++failing) {
      calls_to_failure = failing;
      if (try_launcher(pools ? "pools" : "no pools")) break;
    }
  }
}
