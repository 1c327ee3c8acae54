// What the runtime knows of the host code around a call: whether all of it announces its accesses,
// up to the first caller that heddle has not seen.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "frames.inc"
#include "hull.h"
#include "residence.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
__attribute__((weak)) __thread heddle_thread heddle_this_thread = {nullptr, 0, 1};

namespace heddle_host {

using heddle_common::Hull;

// A message that may arrive at any time until its request is waited for.
struct Receive {
  Hull bytes;
  uintptr_t request;
};

// Needs no destructor, so it outlives the user's.
struct Watchfulness {
  unsigned long announcements;  // Since the last call on the device.
  std::vector<Receive>* receives;
  uintptr_t stack_top;
  bool is_busy;  // A signal handler must not enter the runtime again.
};

inline thread_local Watchfulness watchfulness;

struct Busy {
  Busy() = default;
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { watchfulness.is_busy = was_busy; }

  bool was_busy = std::exchange(watchfulness.is_busy, true);
};

inline uintptr_t stack_top() {
  if (watchfulness.stack_top != 0) return watchfulness.stack_top;
  pthread_attr_t attributes;
  void* bottom = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return watchfulness.stack_top = 1;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return watchfulness.stack_top = reinterpret_cast<uintptr_t>(bottom) + bytes;
}

inline bool is_caller_seen() { return heddle_this_thread.caller != nullptr; }

// MPI may then write a buffer at any time, from another process.
inline bool has_ranks() { return watchfulness.receives != nullptr; }

// On the stack, only a variable whose end will be announced may stay.
inline bool may_stay(Hull hull) {
  const heddle_frame* frame = heddle_this_thread.caller;
  const Hull stack{reinterpret_cast<uintptr_t>(__builtin_frame_address(0)), stack_top()};
  const auto at = reinterpret_cast<uintptr_t>(frame);
  if (!stack.overlaps({at, at + 1})) return false;
  if (const std::vector<Receive>* receives = watchfulness.receives) {
    for (const Receive& it : *receives) {
      if (it.bytes.overlaps(hull)) return false;
    }
  }
  if (!stack.overlaps(hull)) return true;
  for (; frame != nullptr; frame = frame->caller) {
    for (const heddle_variable* it = frame->variables; it != nullptr; it = it->older) {
      const auto begin = static_cast<uintptr_t>(it->address);
      if (begin <= hull.begin && hull.end <= begin + it->bytes) return true;
    }
  }
  return false;
}

inline void leave_seen_code(const char* place) {
  heddle_this_thread.caller = nullptr;
  heddle_residence::settle_all(place);
}

inline void note_device_call() {
  // exit() ends its thread's objects before it calls any handler.
  struct Farewell {
    ~Farewell() { leave_seen_code("the end of the program"); }
  };
  static thread_local Farewell farewell;
  ++heddle_this_thread.device_calls;
  heddle_this_thread.is_alert = 1;
  watchfulness.announcements = 0;
}

// The original code announces nothing, so what it calls must not leave anything on the device.
inline void note_host_call() { heddle_this_thread.caller = nullptr; }

// Once announcements have cost as much as fetching everything would, that is done, and they stop.
inline void count_announcements(unsigned long count, const char* place) {
  constexpr size_t most_for_nothing = 20'000, bytes_for_the_price_of_one = 256;
  watchfulness.announcements += count;
  if (watchfulness.announcements <= most_for_nothing ||
      watchfulness.announcements <= heddle_residence::held_bytes() / bytes_for_the_price_of_one)
    return;
  heddle_residence::settle_all(place);
  heddle_this_thread.is_alert = 0;
}

inline void note_small_host_call() { count_announcements(4, "small calls on the host"); }

}  // namespace heddle_host
