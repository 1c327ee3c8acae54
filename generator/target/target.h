#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace heddle {

// Decides the table of passes, the spelling and the compiler. No pass asks for it.
enum class Platform : uint8_t { Cuda, Hip, Cpu };

// Copies from global to shared memory that pass through no register.
struct AsyncCopies {
  unsigned widths = 0;  // The sum of the bytes that a lane may copy at once, each a power of two.
  // A warp's cells land one after another from its first lane's address, whatever the others'.
  // Such copies have no groups either, so a wait is for all of them.
  bool land_in_a_row = false;

  bool exist() const { return widths != 0; }
  bool take(int bytes) const { return (bytes & (bytes - 1)) == 0 && (widths & bytes) != 0; }
};

// The instructions that add several products of narrow cells at once.
struct DotInstructions {
  bool bytes = false;            // Four pairs, all signed or all unsigned.
  bool mixed_bytes = false;      // Signed times unsigned.
  bool shorts = false;           // Two pairs, all signed or all unsigned.
  bool shorts_by_bytes = false;  // Two pairs, of any signs.
};

// What the passes may know about an architecture. A new GPU is a new row in target.cpp.
struct Target {
  std::string_view arch;
  Platform platform{};
  int warp_lanes = 1;
  int vector_bytes = 16;        // The widest load or store of one thread.
  int static_shared_bytes = 0;  // For one block, without opting in at run time.
  int shared_banks = 1;
  int bank_bytes = 4;
  // The sets of lanes, out of each 32, that a 16-byte read of shared memory serves together. Empty
  // where neighbouring lanes are, as for every other access.
  std::span<const uint32_t> wide_read_phases;
  AsyncCopies async_copies;
  DotInstructions dots;
  int block_threads = 1;            // The most in one block.
  int64_t grid_threads = 0;         // The most along one axis of a launch, if that is limited.
  int resident_threads = 1;         // The most on one multiprocessor,
  int registers = 0;                // which share this many 32-bit registers.
  int thread_registers = 255;       // The most for one thread.
  int multiprocessors = 1;          // Of a large card. Only speed depends on it.
  bool unrolls_past_breaks = true;  // Whether its compiler unrolls a long loop that a break leaves.
  bool has_grid_barrier = false;    // One that is known to cost less than a launch.
};

std::span<const Target> all_targets();
const Target& default_target(Platform platform = Platform::Cuda);
const Target* find_target(std::string_view arch);

// As --target spells it.
std::string_view name_of(Platform platform);
std::optional<Platform> find_platform(std::string_view name);

}  // namespace heddle
