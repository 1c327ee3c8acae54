// One thread's unfinished copies. Each lands as late as the hardware allows: at its wait.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "cuda_runtime.h"
#include "device_memory.h"
#include "faults.h"

namespace heddle_emulator {

class AsyncCopies {
 public:
  void start(void* to, const void* from, size_t bytes) {
    if ((bytes & (bytes - 1)) != 0 || (bytes & machine.copy_widths) == 0) {
      fail("this architecture has no async copy of %zu bytes", bytes);
    }
    check_device_access(from, bytes, "async copy source");
    check_shared_access(to, bytes, "async copy target");
    poison(to, bytes);
    pending_.push_back({to, from, bytes, committed_groups_});
  }

  void commit() { ++committed_groups_; }

  // Copies that were never committed belong to no group yet, so no wait covers them.
  void wait(int most_pending_groups) {
    const auto unfinished = std::find_if(pending_.begin(), pending_.end(), [&](const Copy& copy) {
      return copy.group >= committed_groups_ - most_pending_groups;
    });
    for (auto copy = pending_.begin(); copy != unfinished; ++copy) {
      std::memcpy(copy->to, copy->from, copy->bytes);
    }
    pending_.erase(pending_.begin(), unfinished);
  }

  void abandon() { pending_.clear(); }

 private:
  struct Copy {
    void* to;
    const void* from;
    size_t bytes;
    int64_t group;
  };

  std::vector<Copy> pending_;  // Oldest first.
  int64_t committed_groups_ = 0;
};

}  // namespace heddle_emulator
