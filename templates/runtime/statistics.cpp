#include "statistics.h"

#include <cuda_runtime.h>

#include "counts.h"
#include "traffic.h"

namespace heddle_runtime {

bool keeps_statistics() { return !heddle_counts::table().file.empty(); }

void count_copy(const char* function, size_t bytes) {
  heddle_counts::update(function, [&](auto& counts) { counts.bytes_copied += bytes; });
}

void register_function(const char* function) { heddle_counts::register_function(function); }

void count_call(const char* function) { heddle_counts::count_call(function); }

void count_serial_runs(const char* function, int runs) {
  heddle_counts::count_serial_runs(function, runs);
}

void charge_launches_to(const char* function) { heddle_counts::charged = function; }

}  // namespace heddle_runtime

// Every <<<grid, block>>> begins with a call of __cudaPushCallConfiguration, under nvcc and on the
// emulator. The linker's --wrap sends it here, so launches are counted with no change to the text.
extern "C" unsigned __real___cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);

extern "C" unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                       cudaStream_t stream) {
  heddle_counts::count_launch(uint64_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z);
  return __real___cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}

// A launcher's own reads of the device come here in the same way.
extern "C" cudaError_t __real_cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind,
                                              cudaStream_t);

extern "C" cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                              cudaMemcpyKind kind, cudaStream_t stream) {
  if (heddle_counts::charged != nullptr && kind != cudaMemcpyHostToDevice)
    heddle_residence::report_own_read(bytes);
  return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}

// A cooperative launch on a card makes no such call. Only there is this one wrapped.
extern "C" __attribute__((weak)) cudaError_t __real_cudaLaunchCooperativeKernel(const void*, dim3,
                                                                                dim3, void**,
                                                                                size_t,
                                                                                cudaStream_t);

extern "C" cudaError_t __wrap_cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block,
                                                          void** arguments, size_t shared_bytes,
                                                          cudaStream_t stream) {
  heddle_counts::count_launch(uint64_t{grid.x} * block.x);
  return __real_cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
