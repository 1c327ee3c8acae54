// Finds each place where a kernel touches global or shared memory, and what its threads address
// there. A condition that is not known at compile time switches no thread off.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generator/analysis/lanes/lane_values.h"
#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

enum class Action : uint8_t { Load, Store, Atomic, Prefetch };

// What one thread moves. Sizes are in bytes.
struct Move {
  Action action = Action::Load;
  int bytes = 0;
  int width = 0;  // In one instruction.
  int alignment = 0;
};

struct LanePattern {
  std::vector<LaneValue> subscripts;
  std::vector<bool> is_active;
};

// One place in the kernel's text.
struct LaneAccess {
  ir::Var array;                // That a pointer variable leads into, where that is known.
  ir::Expr cell;                // A Load, as the kernel spells it.
  ir::SourceLocation location;  // Of its statement.
  Move move;
  // Just one, unless it is to shared memory and the loops around it do more than shift all threads
  // alike.
  std::vector<LanePattern> patterns;
};

// Both are in the order of the text. This one is for the warp that `model` stands for.
std::vector<LaneAccess> global_accesses(const ir::Block& body, LaneModel& model,
                                        const Target& target);

// For all threads of a block.
std::vector<LaneAccess> shared_accesses(const ir::Block& body, int threads, const Target& target);

}  // namespace heddle
