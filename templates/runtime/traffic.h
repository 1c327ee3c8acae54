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

}  // namespace heddle_residence
