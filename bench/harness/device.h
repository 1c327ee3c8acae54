// Device memory, errors and timing.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace bench {

// Throws unless the call succeeded.
void check(cudaError_t status);

using DeviceMemory = std::shared_ptr<void>;
DeviceMemory allocate(size_t bytes);

// Page-locked memory, which is copied several times faster. It is kept until the program ends.
void* allocate_pinned(size_t bytes);

using Enqueue = std::function<void(cudaStream_t)>;

// The median of `repeats` calls, after one to warm up.
double median_ms(const Enqueue& work, int repeats);

// The wall time of one call among many that are made back to back, up to the end of the last.
double back_to_back_ms(const Enqueue& work);

double median(std::vector<double> values);

}  // namespace bench
