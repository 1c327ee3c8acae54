// An array on the host and its twin on the device, both between bands of poison.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory_resource>
#include <sstream>
#include <stdexcept>
#include <type_traits>

#include "device.h"
#include "noise.h"
#include "parallel.h"

namespace bench {

template <typename T>
constexpr T poison = std::numeric_limits<T>::has_quiet_NaN ? std::numeric_limits<T>::quiet_NaN()
                                                           : static_cast<T>(0x5A5A5A5A);

// Bands differ from array to array, or a stray write of a stray read could go unseen.
template <typename T>
T band_value(uint64_t seed) {
  if constexpr (std::is_floating_point_v<T>) {
    const uint32_t nan_bits = 0x7FC00000 | noise<uint16_t>(seed);
    float value = 0;
    std::memcpy(&value, &nan_bits, sizeof(value));
    return value;
  } else {
    return noise<T>(seed);
  }
}

// Results come back from the device in pieces, through one buffer.
inline constexpr size_t piece_bytes = 128 << 20;
inline void* piece_buffer() {
  static void* const buffer = allocate_pinned(piece_bytes);
  return buffer;
}

// Copies of an Array share its cells. Those on the host last as long as `host_memory`.
template <typename T>
class Array {
 public:
  // Cell `at` starts as initial(at). The bands hold `before` and `after` cells.
  template <typename Initial>
  Array(std::pmr::memory_resource& host_memory, size_t before, size_t count, size_t after,
        uint64_t seed, const Initial& initial)
      : before_(before),
        count_(count),
        total_(before + count + after),
        seed_(seed),
        host_(static_cast<T*>(host_memory.allocate(total_ * sizeof(T)))),
        device_(allocate(total_ * sizeof(T))) {
    parallel_for(total_, 1,
                 [&](size_t at) { host_[at] = is_inside(at) ? initial(at - before_) : band(at); });
    check(cudaMemcpy(device_.get(), host_, total_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  size_t size() const { return count_; }
  T* host() const { return host_ + before_; }
  T* device() const { return static_cast<T*>(device_.get()) + before_; }
  T operator[](size_t at) const { return host()[at]; }

  // Throws unless the device's bands are intact and is_right(at, value) holds for all its cells.
  // That takes about `cost` operations a cell.
  template <typename IsRight>
  void verify(size_t cost, const IsRight& is_right) const {
    const auto is_intact = [&](size_t at, T value) { return same_bits(value, band(at)); };
    verify_range(0, before_, 1, is_intact);
    verify_range(before_, before_ + count_, cost,
                 [&](size_t at, T value) { return is_right(at - before_, value); });
    verify_range(before_ + count_, total_, 1, is_intact);
  }

  static bool same_bits(T one, T other) { return bits_of(one) == bits_of(other); }

 private:
  template <typename IsRight>
  void verify_range(size_t begin, size_t end, size_t cost, const IsRight& is_right) const {
    constexpr size_t piece_cells = piece_bytes / sizeof(T);
    T* const piece = static_cast<T*>(piece_buffer());
    for (size_t first = begin; first < end; first += piece_cells) {
      const size_t count = std::min(piece_cells, end - first);
      check(
          cudaMemcpy(piece, device() - before_ + first, count * sizeof(T), cudaMemcpyDeviceToHost));
      parallel_for(count, cost, [&](size_t at) {
        if (!is_right(first + at, piece[at])) reject(first + at, piece[at]);
      });
    }
  }

  static uint64_t bits_of(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    return bits;
  }

  T band(size_t at) const { return band_value<T>(seed_ - at); }
  bool is_inside(size_t at) const { return at >= before_ && at < before_ + count_; }

  [[noreturn]] void reject(size_t at, T value) const {
    std::ostringstream message;
    message.precision(9);
    message << +value << " in cell " << static_cast<int64_t>(at - before_) << " of " << count_;
    throw std::runtime_error(message.str());
  }

  size_t before_, count_, total_;
  uint64_t seed_;
  T* host_;
  DeviceMemory device_;
};

}  // namespace bench
