// The cost model: how long a planned kernel takes, and what limits it.
//
// It reads the nest, the layout and the streams' routes, and does not know which planner made them.
// It assumes cold caches, aligned arrays, and shared tiles without bank conflicts.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "generator/gpu/plan/cost/sizes.h"

namespace heddle::cost {

enum class Limit : uint8_t {
  Memory,        // Whole sectors, to and from the card's memory.
  Cache,         // Those between the multiprocessors and the cache that they share.
  Accesses,      // Turns at a multiprocessor's own cache and shared memory.
  Instructions,  // All that are issued.
  Doubles,
  Latency,  // Too few threads, or too few loads in flight, to hide the waits.
  Launch,   // Starting the kernel and its blocks.
};
inline constexpr auto limit_names = std::to_array<std::string_view>(
    {"memory", "cache", "accesses", "instructions", "doubles", "latency", "launch"});

struct Prediction {
  std::array<double, limit_names.size()> limits{};  // The seconds that each alone would take.
  bool guesses_trips = false;                       // As in Trace.

  double seconds() const;
  std::string_view limit() const;
};

// `kernel` is as gpu/plan leaves it, or has one thread.
Prediction predict(const ir::Kernel& kernel, Sizes sizes);

}  // namespace heddle::cost
