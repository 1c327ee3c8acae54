// Leaves only updates that workgroups can make apart. Threads could share the others only through
// atomics or a second pass over the data, so they run on one, in order.
//
//   a scan; a scatter-add that may reach any cell     =>   one thread
//   m = m > x[i] ? m : x[i]                           =>   as in schedule/plain_reductions.h
//   a float sum or product                            =>   as in schedule/range_checks.h
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program settle_updates(ir::Program program, const PassContext& context);

}  // namespace heddle
