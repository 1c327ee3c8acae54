// How fast a large card of each architecture is, for the cost model. Only speed depends on it.
#pragma once

#include <string_view>

#include "generator/target/target.h"

namespace heddle {

struct Rates {
  std::string_view arch;
  double memory_bytes = 0;  // In a second, as a copy moves them.
  double clocks = 0;        // In a second.
  double cache_bytes = 0;   // The room in the cache that all multiprocessors share.
  // Of one multiprocessor: its own cache with its shared memory, and the lanes that start an
  // instruction in a clock, on words and on doubles.
  double local_bytes = 0;
  double lanes = 0;
  double double_lanes = 0;
};

const Rates& rates_of(const Target& gpu);

}  // namespace heddle
