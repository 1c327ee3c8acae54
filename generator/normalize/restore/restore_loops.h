// Gives loops that were tiled or unrolled by hand their plain form again.
//
//   for t in 0 .. (n + 7) / 8
//     for i in 8t .. min(8t + 8, n): body      =>      for i in 0 .. n: body
//
//   for t in 0 .. n / 2: a += x[2t]; b += x[2t + 1]
//   for i in n / 2 * 2 .. n: a += x[i]         =>      for i in 0 .. n: a += x[i]
//   s = a + b                                          s = a
//
// The pass takes only steps that keep every store in its place among the loads, so it needs no
// guard. It regroups sums in variables where that is allowed, and signed ones then wrap.
//
// The plain loop runs exactly the C's iterations: steps of 4 with no remainder loop run to
// (n + 3) / 4 * 4. isl proves that tiles neither overlap nor leave gaps, and each copy's term stays
// whole. A 64-bit start, limit or tile size may be a sentinel, so the guard tests that it is small.
#pragma once

#include <optional>

#include "generator/normalize/restore/restoration.h"
#include "generator/support/pass.h"

namespace heddle {

inline constexpr const char* restored_remark = "tiled or unrolled loops get their plain form";

ir::Program restore_loops(ir::Program program, const PassContext& context);

// Also takes the steps that reorder a nest. The caller must see to all that `restoration` then
// holds. Nothing if there is no step to take.
std::optional<ir::Block> restored_nest(const ir::Stmt& loop, Restoration& restoration);

}  // namespace heddle
