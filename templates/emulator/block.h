// Runs the threads of one block.
#pragma once

#include <random>
#include <vector>

#include "cuda_runtime.h"

namespace heddle_emulator {

using Random = std::mt19937_64;

// Threads start in the order given, and leave each barrier in an order drawn from `random`.
void run_block(ThreadBody body, const std::vector<uint3>& threads, Random& random);

}  // namespace heddle_emulator
