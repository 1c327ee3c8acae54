// The memory of a GPU, or of the emulator.
#pragma once

#include <cuda_runtime.h>

#include "subject.h"

namespace heddle_trial {

inline cudaError_t& first_error() {
  static cudaError_t error = cudaSuccess;
  return error;
}

inline void note_status(cudaError_t status) {
  if (first_error() == cudaSuccess) first_error() = status;
}

inline const Device* the_device() {
  static Device device = {};
  device.allocate = [](size_t bytes) -> void* {
    void* cells = nullptr;
    const cudaError_t status = cudaMalloc(&cells, bytes);
    note_status(status);
    return status == cudaSuccess ? cells : nullptr;
  };
  device.release = [](void* cells) { note_status(cudaFree(cells)); };
  device.copy = [](void* to, const void* from, size_t bytes) {
    note_status(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  };
  device.finish = [](int status) -> const char* {
    note_status(static_cast<cudaError_t>(status));
    note_status(cudaStreamSynchronize(nullptr));
    const cudaError_t error = first_error();
    first_error() = cudaSuccess;
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
  };
  device.refusal = cudaErrorNotSupported;
#ifdef HEDDLE_EMULATOR
  device.machine = Machine::Emulator;
  device.confine = heddle_emulator::narrow_allocation;
#endif
  return &device;
}

}  // namespace heddle_trial
