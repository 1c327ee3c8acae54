// Device buffers, kept for reuse. All their uses are in the order of one stream.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "hull.h"
#include "last_error.h"
#include "messages.h"

namespace heddle_residence {

using namespace heddle_common;

struct Buffer {
  uintptr_t address = 0;
  size_t bytes = 0;
};

class BufferPool {
 public:
  // One of no bytes if the card is full. Only a `snug` one is never much larger than was asked.
  Buffer take(size_t bytes, bool snug = false) {
    const size_t size = snug ? bytes : size_class(bytes);
    Buffer buffer;
    if (auto it = idle_.lower_bound(size);
        it != idle_.end() && it->first <= (snug ? 1 : 2) * size) {
      buffer = {it->second, it->first};
      idle_bytes_ -= buffer.bytes;
      idle_.erase(it);
#ifdef HEDDLE_EMULATOR
      std::memset(as_pointer(buffer.address), 0xff, buffer.bytes);
#endif
    } else {
      if (idle_bytes_ > std::max(most_taken_bytes_, harmless_bytes)) free_idle();
      buffer = allocate(size);
      if (buffer.bytes == 0 && free_idle()) buffer = allocate(size);
    }
    taken_bytes_ += buffer.bytes;
    most_taken_bytes_ = std::max(most_taken_bytes_, taken_bytes_);
    return buffer;
  }

  void give_back(const Buffer& buffer) {
    if (buffer.bytes == 0) return;
    idle_.emplace(buffer.bytes, buffer.address);
    idle_bytes_ += buffer.bytes;
    taken_bytes_ -= buffer.bytes;
  }

  // Whether a call with so many bytes in its hulls may find no room for its scratch memory.
  bool is_tight(size_t bytes) const {
    return most_bytes_ && taken_bytes_ + idle_bytes_ + 4 * (bytes + harmless_bytes) > *most_bytes_;
  }

  // Says whether there were any.
  bool free_idle() {
    for (const auto& [bytes, address] : idle_) static_cast<void>(cudaFree(as_pointer(address)));
    idle_.clear();
    return std::exchange(idle_bytes_, 0) > 0;
  }

 private:
  static constexpr size_t harmless_bytes = size_t{64} << 20;

  // At most an eighth more, but for small ones.
  static size_t size_class(size_t bytes) {
    size_t step = 512;
    while (step * 16 <= bytes) step *= 2;
    return (bytes + step - 1) / step * step;
  }

  Buffer allocate(size_t bytes) {
    if (size_t room = 0, total = 0; !most_bytes_)
      most_bytes_ = cudaMemGetInfo(&room, &total) == cudaSuccess ? room : SIZE_MAX;
    void* cells = nullptr;
    cudaError_t status = cudaSuccess;
    keeping_last_error([&] {
      status = cudaMalloc(&cells, bytes);
      if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
    });
    if (status == cudaErrorMemoryAllocation) {
      most_bytes_ = std::min(*most_bytes_, taken_bytes_ + idle_bytes_ + bytes);
      return {};
    }
    require(status, "cudaMalloc");
    return {as_address(cells), bytes};
  }

  std::multimap<size_t, uintptr_t> idle_;
  std::optional<size_t> most_bytes_;  // That the card may have for this pool.
  size_t idle_bytes_ = 0, taken_bytes_ = 0, most_taken_bytes_ = 0;
};

}  // namespace heddle_residence
