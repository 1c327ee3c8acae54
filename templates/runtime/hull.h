// A range of addresses. They are integers here, because a base pointer may lie outside its array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Unlike heddle_runtime, a program's self-contained files share this namespace.
namespace heddle_common {

inline void* as_pointer(uintptr_t address) { return reinterpret_cast<void*>(address); }
inline uintptr_t as_address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct Hull {
  uintptr_t begin = UINTPTR_MAX;
  uintptr_t end = 0;

  bool empty() const { return begin >= end; }
  size_t bytes() const { return empty() ? 0 : end - begin; }
  bool overlaps(const Hull& other) const { return !within(other).empty(); }
  bool covers(const Hull& other) const { return begin <= other.begin && other.end <= end; }

  Hull within(const Hull& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  void widen(const Hull& other) {
    if (other.empty()) return;
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
};

constexpr Hull all_memory = {0, UINTPTR_MAX};

}  // namespace heddle_common
