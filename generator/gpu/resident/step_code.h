// Turns steps into what each thread of a group runs.
//
// All threads run the code around the nests, with equal values, but only the first one stores. The
// group waits wherever one of them might touch a cell that another writes, and after each step.
#pragma once

#include <vector>

#include "generator/gpu/resident/resident_group.h"
#include "generator/gpu/resident/step_loop.h"

namespace heddle {

struct StepCode {
  ir::Block body;
  std::vector<ir::Var> partials;      // As in ResidentGroup.
  std::vector<ir::Expr> assumptions;  // About sizes, under which barriers were left out.
};

// `are_apart` says that no written array overlaps another.
StepCode step_code(const DeviceSteps& steps, Residents residents, bool are_apart,
                   const Target& target, ir::Names& names);

}  // namespace heddle
