// Splits a nest by its stores, where the parts then have fewer serial loops than the whole.
//
//   for i, j:                                   parallel i, j: c[i][j] = f(c[i][j], sum over k < i)
//     for k < i: c[k][j] += ..; sum += ..  =>   parallel k, j: for i > k: c[k][j] += ..
//     c[i][j] = f(c[i][j], sum)
//
// The parts run in an order that keeps every dependence (analysis/store_order.h), so no result
// changes. Where a temporary or an updated cell ties them together, it is expanded first.
//
// A sum that several stores need, an array that each iteration fills and then reads, and a cell
// that is updated while later rows are read all get a scratch cell for each iteration. The caller's
// own array gets the last copy. The CPU never splits.
#pragma once

#include <functional>
#include <optional>

#include "generator/parallelize/guards/launch_guard.h"
#include "generator/parallelize/nests/placement.h"

namespace heddle {

// `parallel` is the loop's placement as parallel nests, if it has one. `place_whole` gives the code
// for arguments that only the whole can take: arrays in place, or sizes that need too much scratch.
std::optional<Placement> place_split(const ir::Stmt& loop, const std::optional<Placement>& parallel,
                                     const std::function<std::optional<Placement>()>& place_whole,
                                     ScheduleContext& context);

}  // namespace heddle
