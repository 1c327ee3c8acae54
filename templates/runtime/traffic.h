// Who is told of each copy between the host and the device.
#pragma once

#include <atomic>
#include <cstddef>

namespace heddle_residence {

// An array, as a region knows it.
struct Label {
  const char* function = "";
  const char* entry = "";
  const char* array = "";
};

struct Copy {
  Label label;        // Who needs the bytes, or who wrote them.
  const char* place;  // Of the host code that made the copy necessary, or null.
  size_t bytes;
  bool is_upload;
  double ms = 0;  // Of a copy to the host.
};

// Null unless the program keeps statistics, times or a trace.
inline std::atomic<void (*)(const Copy&)> copy_observer{nullptr};

inline bool is_observed() { return copy_observer.load(std::memory_order_relaxed) != nullptr; }

inline void report(const Copy& copy) {
  if (is_observed()) copy_observer.load()(copy);
}

// The last call of this thread.
inline thread_local Label caller;

// Of what a launcher or a footprint reads from the device for itself.
inline void report_own_read(size_t bytes) { report({caller, nullptr, bytes, false}); }

}  // namespace heddle_residence
