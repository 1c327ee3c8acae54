// Keeps each cell that a thread updates in a loop in a variable (see cell_variables.h). Where the
// thread has work only if that loop runs, and the launcher knows whether it does, the launch
// depends on that.
#pragma once

#include "generator/analysis/nest.h"
#include "generator/parallelize/nests/cell_variables.h"
#include "generator/support/pass.h"

namespace heddle {

CellVariables accumulators_of(const Nest& nest, const std::vector<ir::Expr>& in_place,
                              ir::Names& names);

ir::Program promote_accumulators(ir::Program program, const PassContext& context);

}  // namespace heddle
