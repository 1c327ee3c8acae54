#pragma once

#include <optional>
#include <vector>

#include "ir/uses.h"

namespace heddle {

struct Zipped {
  ir::Stmt loop;
  ir::VarSet counters;  // Of the loops that now stand for several.
};

// One loop that runs the bodies of `loops` in turn, and likewise inside as far as each body is one
// loop. Nothing unless all are ForLoops with the same bounds, whose iterations run to their end.
// Whether that keeps the dependences is the caller's question.
std::optional<Zipped> zip_loops(const ir::Block& loops);

}  // namespace heddle
