// Runs the threads of one block.
#pragma once

#include <random>
#include <vector>

#include "cuda_runtime.h"

namespace heddle_emulator {

using Random = std::mt19937_64;

// Threads start in the order given, and leave each barrier in an order drawn from `random`.
void run_block(ThreadBody body, const std::vector<uint3>& threads, Random& random);

// Runs all blocks of a cooperative grid along x. Each goes as far as it can before the next has its
// turn, in an order drawn anew at each of the grid's barriers.
void run_blocks_together(ThreadBody body, const std::vector<uint3>& threads, Random& random);

}  // namespace heddle_emulator
