#pragma once

#include <string_view>

namespace heddle {

// How CUDA and HIP differ in print.
struct Dialect {
  std::string_view prefix;  // Of the runtime's names: "cuda" in cudaStream_t.
  std::string_view runtime_header;
  std::string_view api_header;  // The part of the runtime that C can include.
  bool bounds_resident_blocks;  // Whether a second launch bound counts blocks.
};

inline constexpr Dialect cuda_dialect = {"cuda", "cuda_runtime.h", "cuda_runtime_api.h", true};
inline constexpr Dialect hip_dialect = {"hip", "hip/hip_runtime.h", "hip/hip_runtime_api.h", false};

}  // namespace heddle
