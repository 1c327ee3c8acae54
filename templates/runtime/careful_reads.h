// Reads host memory that may not exist, or may lie outside any object. The operating system does
// the reading, so nothing faults, and the calls go past a sanitizer's interceptors.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

#include "hull.h"
#include "messages.h"

namespace heddle_runtime {

// Divides every system's page size, and fits any pipe.
constexpr size_t page_bytes = 4096;

class CarefulReader {
 public:
  explicit CarefulReader(bool use_pipe = false) : use_pipe_(use_pipe) {}
  CarefulReader(const CarefulReader&) = delete;
  CarefulReader& operator=(const CarefulReader&) = delete;

  ~CarefulReader() {
    for (const int end : pipe_) {
      if (end >= 0) close(end);
    }
  }

  // Leaves `to` as it is for the pages that cannot be read.
  void copy(char* to, const Hull& from) {
    for (uintptr_t at = from.begin; at < from.end;) {
      const size_t bytes = std::min<size_t>(from.end - at, page_bytes - at % page_bytes);
      copy_in_page(to + (at - from.begin), at, bytes);
      at += bytes;
    }
  }

  bool is_readable(uintptr_t address) {
    char byte = 0;
    return copy_in_page(&byte, address, 1);
  }

  // The part of `possible` that an array could cover. One that holds `certain` ends at the first
  // page that cannot be read.
  Hull readable_part(const Hull& possible, const Hull& certain) {
    const auto page_of = [](uintptr_t address) { return address - address % page_bytes; };
    Hull part = certain.empty() ? possible : certain;
    if (certain.empty()) {
      while (!part.empty() && !is_readable(part.begin)) {
        part.begin = page_of(part.begin) + page_bytes;
      }
      while (!part.empty() && !is_readable(part.end - 1)) part.end = page_of(part.end - 1);
      return part.empty() ? Hull() : part;
    }
    while (part.begin > possible.begin && is_readable(part.begin - 1)) {
      part.begin = std::max(possible.begin, page_of(part.begin - 1));
    }
    while (part.end < possible.end && is_readable(part.end)) {
      part.end = std::min(possible.end, page_of(part.end) + page_bytes);
    }
    return part;
  }

 private:
  bool copy_in_page(void* to, uintptr_t from, size_t bytes) {
    if (!use_pipe_) {
      const iovec local = {to, bytes};
      const iovec remote = {as_pointer(from), bytes};
      if (syscall(SYS_process_vm_readv, process_, &local, 1UL, &remote, 1UL, 0UL) > 0) return true;
      // A sandbox may forbid the call, and it refuses memory that a driver has mapped.
      use_pipe_ = errno != EFAULT;
    }
    if (pipe_[0] < 0 && pipe2(pipe_, O_CLOEXEC | O_NONBLOCK) != 0) stop("no pipe can be opened");
    const long written = syscall(SYS_write, pipe_[1], as_pointer(from), bytes);
    if (written < 0 && errno == EFAULT) return false;
    if (written != static_cast<long>(bytes) || ::read(pipe_[0], to, bytes) != written) {
      stop("a copy through a pipe failed");
    }
    return true;
  }

  bool use_pipe_;
  long process_ = getpid();
  int pipe_[2] = {-1, -1};
};

}  // namespace heddle_runtime
