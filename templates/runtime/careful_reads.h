// Reads host memory that may not exist, or may lie outside any object. The operating system does
// the reading, so nothing faults, and the calls go past a sanitizer's interceptors.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <optional>
#include <vector>

#include "hull.h"
#include "messages.h"

namespace heddle_common {

// Divides every system's page size, and fits any pipe.
constexpr size_t page_bytes = 4096;

// The parts of `hull` that are mapped for reading, if the system tells. It takes a while.
inline std::optional<std::vector<Hull>> readable_mappings(const Hull& hull) {
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return std::nullopt;
  std::vector<Hull> parts;
  Hull mapping;
  char right = 0;
  while (std::fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %c%*[^\n]", &mapping.begin, &mapping.end,
                     &right) == 3) {
    if (right == 'r' && mapping.overlaps(hull)) parts.push_back(mapping.within(hull));
  }
  std::fclose(maps);
  return parts;
}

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

  // Says whether all of the pieces, of at most a page together, could be read.
  bool gather(iovec to, const iovec* pieces, size_t count) {
    const auto wanted = static_cast<long>(to.iov_len);
    if (!use_pipe_) {
      // Unlike process_vm_readv, this also reads memory that a driver has mapped.
      const long moved = syscall(SYS_process_vm_writev, process_, pieces, count, &to, 1UL, 0UL);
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
  long process_ = getpid();
  int pipe_[2] = {-1, -1};
};

}  // namespace heddle_common
