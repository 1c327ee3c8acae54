#pragma once

#include <span>
#include <string_view>

namespace heddle {

// What the passes may know about an architecture. A new GPU is a new row in target.cpp.
struct Target {
  std::string_view arch;
  int warp_lanes;
  int vector_bytes;         // The widest load or store of one thread.
  int static_shared_bytes;  // For one block, without opting in at run time.
  int shared_banks;
  int bank_bytes;
  int least_async_copy_bytes;  // 0 where global memory cannot be copied straight to shared memory.
  int block_threads;           // The most in one block.
  int resident_threads;        // The most on one multiprocessor,
  int registers;               // which share this many 32-bit registers.
  int multiprocessors;         // Of a large card. Only speed depends on it.
};

std::span<const Target> all_targets();
const Target& default_target();
const Target* find_target(std::string_view arch);

}  // namespace heddle
