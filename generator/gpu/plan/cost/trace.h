// What a kernel's loops do at given sizes, whatever its plan.
//
// The body is run for one iteration in the middle of all loops, and for a few beside that one. So
// clamps, quotients and floats in a subscript need no algebra, and borders do not count. Loaded
// integers are taken to be random.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "generator/gpu/plan/cost/sizes.h"

namespace heddle::cost {

struct TracedLoop {
  ir::Var counter;
  ir::Binding binding{};
  LoopSet around = 0;
  double trips = 0;
  bool is_constant = false;  // The vendor's compiler knows its trips.
  bool is_dot = false;
  int reductions = 0;
};

enum class Touch : uint8_t { Load, Store, Atomic };

// The accesses of one kind, to one array, that move together.
struct TracedStream {
  ir::Var array;
  Touch touch{};
  LoopSet around = 0;
  std::vector<double> steps;    // In bytes, for each loop.
  std::vector<double> offsets;  // In bytes.
  double reach = 0;             // If data decides the cells, the bytes among which they lie.
  double span = 0;  // Likewise if a quotient or a remainder does, so that its steps mislead.
};

// In instructions.
struct Arithmetic {
  double words = 0;
  double doubles = 0;
};

struct Trace {
  std::vector<TracedLoop> loops;  // Each before those inside it.
  std::vector<TracedStream> streams;
  std::map<LoopSet, Arithmetic> arithmetic;  // By the loops with which it varies.
  bool guesses_trips = false;                // Data decides the length of a loop.
};

inline bool holds(LoopSet loops, size_t loop) { return (loops >> loop & 1U) != 0; }

Trace trace_of(const ir::Block& kernel, const Sizes& sizes);

}  // namespace heddle::cost
