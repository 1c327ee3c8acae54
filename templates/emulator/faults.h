// Ends the program when a check fails, saying which kernel, block and thread were running.
#pragma once

#include "cuda_runtime.h"

namespace heddle_emulator {

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char* format, ...);

// Starts the runtime on its first call. As a vendor's, it then serves no forked child, and no exit
// handler that was registered earlier. Needs the device's mutex.
cudaError_t status_of_runtime();

// Counts a call, and gives `error` if it is the one that fail_call chose. Needs the device's mutex.
cudaError_t status_of_call(cudaError_t error);

// While it lives, faults on this host thread, the sanitizers' too, are blamed on `kernel`.
class RunningKernel {
 public:
  explicit RunningKernel(const char* kernel);
  RunningKernel(const RunningKernel&) = delete;
  RunningKernel& operator=(const RunningKernel&) = delete;
  ~RunningKernel();
};

}  // namespace heddle_emulator
