// Ends the program when a check fails, saying which kernel, block and thread were running.
#pragma once

namespace heddle_emulator {

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char* format, ...);

// While it lives, faults on this host thread, the sanitizers' too, are blamed on `kernel`.
class RunningKernel {
 public:
  explicit RunningKernel(const char* kernel);
  RunningKernel(const RunningKernel&) = delete;
  RunningKernel& operator=(const RunningKernel&) = delete;
  ~RunningKernel();
};

}  // namespace heddle_emulator
