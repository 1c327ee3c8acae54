// The one part of the runtime that a program's self-contained files share.
#pragma once

#include <algorithm>
#include <cstddef>

namespace heddle_watching {

struct Range {
  const void* address;
  size_t bytes;
};

// Needs no destructor, so it outlives the user's. Ranges beyond the capacity widen the last.
struct Watched {
  static constexpr size_t capacity = 256;
  Range ranges[capacity];
  size_t count;
};

inline thread_local Watched watched;

}  // namespace heddle_watching

// Tells this thread's next region that a value which it takes by value lives at `address`.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
extern "C" __attribute__((weak)) void heddle_watch(const void* address, unsigned long bytes) {
  using namespace heddle_watching;
  if (watched.count < Watched::capacity) {
    watched.ranges[watched.count++] = {address, bytes};
    return;
  }
  Range& last = watched.ranges[Watched::capacity - 1];
  const auto old_begin = reinterpret_cast<size_t>(last.address);
  const auto new_begin = reinterpret_cast<size_t>(address);
  const size_t end = std::max<size_t>(old_begin + last.bytes, new_begin + bytes);
  if (new_begin < old_begin) last.address = address;
  last.bytes = end - std::min(old_begin, new_begin);
}
