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

namespace heddle_common {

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
    if (!use_pipe_ && from.bytes() > page_bytes) {
      const iovec all = {as_pointer(from.begin), from.bytes()};
      if (gather_directly({to, from.bytes()}, &all, 1) == static_cast<long>(from.bytes())) return;
    }
    for (uintptr_t at = from.begin; at < from.end; at = next_page(at)) {
      const iovec piece = {as_pointer(at), std::min(from.end, next_page(at)) - at};
      gather({to + (at - from.begin), piece.iov_len}, &piece, 1);
    }
  }

  // Tries one byte of each page.
  bool is_readable(const Hull& hull) {
    constexpr size_t batch = 256;
    iovec probes[batch];
    char bytes[batch];
    for (uintptr_t at = hull.begin; at < hull.end;) {
      size_t count = 0;
      for (; count < batch && at < hull.end; at = next_page(at))
        probes[count++] = {as_pointer(at), 1};
      if (!gather({bytes, count}, probes, count)) return false;
    }
    return true;
  }

 private:
  static uintptr_t next_page(uintptr_t address) {
    return address - address % page_bytes + page_bytes;
  }

  // Unlike process_vm_readv, this also reads memory that a driver has mapped.
  long gather_directly(iovec to, const iovec* pieces, size_t count) {
    if (process_ == 0) process_ = getpid();
    return syscall(SYS_process_vm_writev, process_, pieces, count, &to, 1UL, 0UL);
  }

  // Says whether all of the pieces, of at most a page together, could be read.
  bool gather(iovec to, const iovec* pieces, size_t count) {
    const auto wanted = static_cast<long>(to.iov_len);
    if (!use_pipe_) {
      const long moved = gather_directly(to, pieces, count);
      if (moved >= 0 || errno == EFAULT) return moved == wanted;
      use_pipe_ = true;  // A sandbox may forbid the call.
    }
    if (pipe_[0] < 0 && pipe2(pipe_, O_CLOEXEC | O_NONBLOCK) != 0) stop("no pipe can be opened");
    const long moved = syscall(SYS_writev, pipe_[1], pieces, count);
    if (moved < 0 && errno == EFAULT) return false;
    if (moved < 0 || ::read(pipe_[0], to.iov_base, moved) != moved) {
      stop("a copy through a pipe failed");
    }
    return moved == wanted;
  }

  bool use_pipe_;
  long process_ = 0;
  int pipe_[2] = {-1, -1};
};

}  // namespace heddle_common
