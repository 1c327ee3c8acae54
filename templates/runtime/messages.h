// What the runtime says on standard error.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace heddle_common {

// The region that this thread is running.
inline thread_local const char* running_function = "";

// The program is ending with an error, and the device is no longer used.
inline std::atomic<bool> is_stopping{false};

#ifdef HEDDLE_EMULATOR
constexpr bool times_are_real = false;
#else
constexpr bool times_are_real = true;
#endif

inline bool is_tracing() {
  static const bool tracing = [] {
    const char* value = std::getenv("HEDDLE_TRACE");
    return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
  }();
  return tracing;
}

inline void trace(const std::string& message, const char* function = running_function) {
  if (!is_tracing()) return;
  std::fprintf(stderr, "heddle: trace: '%s' %s\n", function, message.c_str());
}

[[noreturn]] inline void stop(const std::string& message) {
  std::fprintf(stderr, "heddle: error: in '%s', %s\n", running_function, message.c_str());
  is_stopping = true;
  std::exit(EXIT_FAILURE);
}

inline void require(cudaError_t status, const char* step) {
  if (status != cudaSuccess) stop(std::string(step) + " failed: " + cudaGetErrorString(status));
}

}  // namespace heddle_common
