// Puts a wait between any two statements that must not overlap, from one trip of a loop to the next
// too. Each wait comes as late as it can. The caller says what conflicts, and what a wait is.
#pragma once

#include <functional>

#include "ir/stmt.h"

namespace heddle {

struct Hazards {
  // Whether waits go inside this loop or branch, all of whose threads must then run it together.
  // Its head then counts as a statement without bodies. Any other statement is taken whole.
  std::function<bool(const ir::Stmt&)> is_open;
  // Whether `later` must wait, given the statements that may have run since the last wait.
  std::function<bool(const ir::Block& earlier, const ir::Stmt& later)> conflict;
  ir::Block wait;
  // Whether nothing before this statement can conflict with anything after. It holds for `wait`.
  std::function<bool(const ir::Stmt&)> settles;
};

ir::Block separate_hazards(const ir::Block& block, const Hazards& hazards);

}  // namespace heddle
