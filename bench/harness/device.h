// Device memory, errors and timing.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace bench {

// Throws unless the call succeeded.
void check(cudaError_t status);

using DeviceMemory = std::shared_ptr<void>;
DeviceMemory allocate(size_t bytes);

using Enqueue = std::function<void(cudaStream_t)>;

// The median of `repeats` calls, after one to warm up.
double median_ms(const Enqueue& work, int repeats);

}  // namespace bench
