// Plans the nests whose iterations each keep to a few small records: structs, small matrices, short
// rows. A block stages its records whole, with neighbouring threads on neighbouring words, and each
// thread runs its own iterations there, with their inner loops in the C's order.
//
//   parallel s, i < 8: for k < 8: y[8s + i] += a[64s + 8i + k]
//     =>  parallel s: for i < 8, k < 8: ..      tiles: 8 cells from y[8s], 64 from a[64s]
//
// Where the launcher decides a record's length, the nest also keeps its other plans. It goes before
// dots and teams are sought, which would share out loops that are too short for them.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program plan_records(ir::Program program, const PassContext& context);

}  // namespace heddle
