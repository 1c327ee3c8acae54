// Turns the body of a nest into what each thread of its team runs.
//
// All threads run the code around the sweeps, with equal values, but only the first one stores. The
// team waits wherever one of them might touch a cell that another writes.
#pragma once

#include <functional>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// How the threads of a team share the iterations of an innermost sweep.
struct Spreading {
  // An iteration's place in the C's order. Where this is empty, the counter serves.
  ir::Expr rank;
  bool is_in_order = false;
  // Is given the sweeps in the order of the text, with no Reduce left in them.
  std::function<ir::Block(const ir::ForLoop&)> spread;
};

ir::Block team_code(const ir::Block& body, const Spreading& spreading, KernelSite& site);

// This thread's place in its team, and the team's size.
ir::Expr team_thread();
ir::Expr team_size();

}  // namespace heddle
