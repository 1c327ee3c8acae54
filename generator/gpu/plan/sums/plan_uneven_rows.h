// Plans sweeps whose bounds come from data, as in a sparse matrix or a list of neighbours.
//
//   parallel r: team k in start[r] .. start[r + 1]: ..
//     =>  a warp takes some rows, and gives each as many lanes as its length asks for
//         then a block for each row that a warp found too long
//
// Nothing is assumed of the bounds: rows may be empty, overlap or come in any order. How a sum is
// grouped depends on the rows' lengths and the card alone.
#pragma once

#include <optional>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

ir::Program plan_uneven_rows(ir::Program program, const PassContext& context);

// Code that raises `length` to the most trips of a sweep in the kernel's body, and has no other
// effect. Nothing if those cannot be known before the body runs.
std::optional<ir::Block> measure_row(const KernelSite& site, const ir::Var& length);

}  // namespace heddle
