// Groups a nest's accesses into records: the short runs of cells that one iteration keeps to.
//
//   for k < 3: p_f32[8i + k]; p_f64[4i + 2]     24 bytes from p_f32[8i]
//   for j < d: for k <= j: a[(i * d + j) * d + k]     d * d cells from a[i * d * d]
//
// A record is loaded only if every iteration touches its first and last cell, so all between lies
// inside the array. If an array is written, one record holds all of its accesses, or none does.
#pragma once

#include <vector>

#include "generator/gpu/plan/records/inner_loops.h"
#include "ir/plan.h"
#include "ir/program.h"

namespace heddle {

// They count in the narrowest of a struct's views, and have no route yet.
std::vector<ir::Stream> record_streams(const Nest& nest, const InnerLoops& inner,
                                       const ir::Function& host);

bool holds(const ir::Stream& record, const Access& access);

// Whether, were the two arrays one, no load of `input` would meet a store of the same iteration.
bool loads_old_values(const ir::Var& input, const ir::Var& output,
                      const std::vector<Access>& accesses, const InnerLoops& inner);

}  // namespace heddle
