// What the runtime says on standard error.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

namespace heddle_runtime {

// The region that this thread is running.
inline thread_local const char* running_function = "";

inline bool is_tracing() {
  static const bool tracing = [] {
    const char* value = std::getenv("HEDDLE_TRACE");
    return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
  }();
  return tracing;
}

inline void trace(const std::string& message) {
  if (!is_tracing()) return;
  std::fprintf(stderr, "heddle: trace: '%s' %s\n", running_function, message.c_str());
}

// Once for each function, and in the trace each time.
inline void warn_of_host_run(const char* reason) {
  trace("runs on the host");
  static std::mutex mutex;
  // Never destroyed, since the user's static destructors may call regions.
  static auto* const warned = new std::set<std::string>;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!warned->insert(running_function).second) return;
  std::fprintf(stderr, "heddle: warning: '%s' runs on the host: %s\n", running_function, reason);
}

[[noreturn]] inline void stop(const std::string& message) {
  std::fprintf(stderr, "heddle: error: in '%s', %s\n", running_function, message.c_str());
  std::exit(EXIT_FAILURE);
}

inline void require(cudaError_t status, const char* step) {
  if (status != cudaSuccess) stop(std::string(step) + " failed: " + cudaGetErrorString(status));
}

}  // namespace heddle_runtime
