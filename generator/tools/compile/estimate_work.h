// A formula for what one drop-in call costs, by which the runtime chooses where it runs.
//
//   for t in [0, T): for i in [0, n): y[i] += x[i]    =>    costs(T * n * 5, T launches, 0 in
//   order)
//
// Each loop counts as its middle trip times its trips. The formula runs before every call, also
// where the C would not reach it, so it reads no memory and works in doubles: nothing in it can
// fault or overflow. What it cannot work out, it guesses.
#pragma once

#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/tools/compile/pipeline.h"

namespace heddle {

// The result has the parameters of `footprint`, and reports to the first.
ir::Function estimate_work(const Compiled& compiled, const ir::Function& footprint);

// Whether host code is likely to call the piece many times: a long loop stands around it, or
// around a call that leads to its function.
bool is_in_host_loop(const Piece& piece, const std::vector<InputFile>& inputs);

}  // namespace heddle
