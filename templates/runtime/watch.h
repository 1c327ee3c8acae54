// The values that a call takes from memory. A program's self-contained files share this.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <utility>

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
  size_t readable_page;  // Its number plus 1. Known only while one call's arguments are tested.

  size_t take() {
    readable_page = 0;
    return std::exchange(count, 0);
  }
};

inline thread_local Watched watched;

// Fetches the bytes from the device, once there is one that may hold any.
inline std::atomic<void (*)(const void*, size_t)> before_read{nullptr};

inline void will_read(const void* address, size_t bytes) {
  if (const auto fetch = before_read.load(std::memory_order_relaxed)) fetch(address, bytes);
}

// The cheapest call that reads memory: Linux fetches a set of signals before it refuses the action.
inline bool is_readable(size_t address) {
  const size_t word = std::max<size_t>(address - address % 8, 8);
  const int before = errno;
  const bool faults = syscall(SYS_rt_sigprocmask, -1L, word, 0L, 8L) != 0 && errno == EFAULT;
  errno = before;
  return !faults;
}

}  // namespace heddle_watching

// Whether a call may fetch a field, which the program itself might never reach. It reads nothing
// through a null pointer.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
extern "C" __attribute__((weak)) int heddle_can_read(const void* address, unsigned long bytes) {
  using namespace heddle_watching;
  will_read(address, bytes);
  constexpr size_t page_bytes = 4096;
  const auto first = reinterpret_cast<size_t>(address);
  const auto exists = [](size_t cell) {
    const size_t page = cell / page_bytes + 1;
    if (page != watched.readable_page) watched.readable_page = is_readable(cell) ? page : 0;
    return watched.readable_page != 0;
  };
  return first == 0 || (exists(first) && exists(first + bytes - 1));
}

// Tells this thread's next region that a value which it takes by value lives at `address`.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
extern "C" __attribute__((weak)) void heddle_watch(const void* address, unsigned long bytes) {
  using namespace heddle_watching;
  will_read(address, bytes);
  watched.readable_page = 0;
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
