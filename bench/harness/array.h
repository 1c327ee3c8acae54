// An array on the host and its twin on the device, both between bands of poison.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <type_traits>
#include <vector>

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
  if constexpr (std::is_same_v<T, float>) {
    const uint32_t nan_bits = 0x7FC00000 | noise<uint16_t>(seed);
    float value = 0;
    std::memcpy(&value, &nan_bits, sizeof(value));
    return value;
  } else {
    return noise<T>(seed);
  }
}

// Copies of an Array share its cells.
template <typename T>
class Array {
 public:
  // Cell `at` starts as initial(at). The bands hold `before` and `after` cells.
  template <typename Initial>
  Array(size_t before, size_t count, size_t after, uint64_t seed, const Initial& initial)
      : before_(before),
        count_(count),
        total_(before + count + after),
        seed_(seed),
        host_(new T[total_]),
        device_(allocate(total_ * sizeof(T))) {
    parallel_for(total_, [&](size_t at) {
      host_.get()[at] = is_inside(at) ? initial(at - before_) : band(at);
    });
    check(cudaMemcpy(device_.get(), host_.get(), total_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  size_t size() const { return count_; }
  T* host() const { return host_.get() + before_; }
  T* device() const { return static_cast<T*>(device_.get()) + before_; }
  T operator[](size_t at) const { return host()[at]; }

  // Throws unless the device's bands are intact and is_right(at, value) holds for all its cells.
  template <typename IsRight>
  void verify(const IsRight& is_right) const {
    constexpr size_t piece_bytes = 64 << 20;
    std::vector<T> piece(std::min(total_, piece_bytes / sizeof(T)));
    for (size_t first = 0; first < total_; first += piece.size()) {
      const size_t count = std::min(piece.size(), total_ - first);
      check(cudaMemcpy(piece.data(), device() - before_ + first, count * sizeof(T),
                       cudaMemcpyDeviceToHost));
      parallel_for(count, [&](size_t offset) {
        const size_t at = first + offset;
        const T value = piece[offset];
        if (!(is_inside(at) ? is_right(at - before_, value) : same_bits(value, band(at)))) {
          reject(at, value);
        }
      });
    }
  }

  static bool same_bits(T one, T other) { return bits_of(one) == bits_of(other); }

 private:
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
  std::shared_ptr<T[]> host_;
  DeviceMemory device_;
};

}  // namespace bench
