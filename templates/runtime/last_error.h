// The program may use the vendor's runtime itself, and yet ask for its last error.
#pragma once

#include <cuda_runtime.h>

#include <thread>

namespace heddle_common {

// For work that may set or clear the last error. Where there is one, another thread does the work.
template <typename Work>
void keeping_last_error(const Work& work) {
  if (cudaPeekAtLastError() == cudaSuccess) return work();
  int device = 0;
  static_cast<void>(cudaGetDevice(&device));
  static_cast<void>(cudaStreamSynchronize(nullptr));  // Each thread may have a default stream.
  std::thread([&] {
    static_cast<void>(cudaSetDevice(device));
    work();
    static_cast<void>(cudaStreamSynchronize(nullptr));
  }).join();
}

}  // namespace heddle_common
