#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

namespace bench {

// A pseudo-random function of `seed`: any value of an integer type, or a float in [-1, 1).
template <typename T>
__host__ __device__ T noise(uint64_t seed) {
  uint64_t bits = (seed + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(static_cast<int32_t>(bits >> 40)) * 0x1p-23f - 1;
  } else {
    return static_cast<T>(bits >> 32);
  }
}

}  // namespace bench
