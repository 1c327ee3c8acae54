// Checks what lowered kernels compute.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/run_pass.h"

namespace heddle {

// Values for a function's first integer parameters: m, n, k, s and t of in_function().
using Sizes = std::vector<std::array<int64_t, 5>>;

// Short and long loops that fill no tile, and pitches that keep all rows apart.
inline const Sizes odd_sizes = {{3, 5, 2, 1001, 3002}, {70, 131, 7, 1003, 3001}};

// As run_passes. Besides, the text goes through every pass from the first of these to the last of
// the table, and must then store on the emulator what its loops store in order on one thread.
// Arrays are misaligned and hold small whole numbers, so that a regrouped sum is exact.
//
// To compile once, all these checks run together after the last test.
PassResult run_checked(const std::vector<PassFunction>& passes, const std::string& ir_text,
                       const Sizes& sizes = odd_sizes, const Target& target = default_target(),
                       const Tuning& tuning = {});

}  // namespace heddle
