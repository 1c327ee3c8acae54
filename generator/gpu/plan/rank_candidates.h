// Lets the cost model pick among the candidates for one nest.
#pragma once

#include <vector>

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// `offered` is in the planners' order, which holds unless the model is sure that it is wrong, or
// the user names a planner. One that has a test is judged at sizes that pass it.
//
// The launcher is to take the first of the result whose test holds. The last has none.
std::vector<Candidate> ranked(std::vector<Candidate> offered, const std::vector<ir::Expr>& expected,
                              const PassContext& context);

}  // namespace heddle
