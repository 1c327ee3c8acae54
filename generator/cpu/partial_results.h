// Nests whose iterations all update the same cells.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

// Leaves only updates that workgroups can make apart. Threads could share the others only through
// atomics or a second pass over the data, so they run on one, in order.
//
//   a scan; a scatter-add that may reach any cell     =>   one thread
//   m = m > x[i] ? m : x[i]                           =>   as in schedule/plain_reductions.h
ir::Program settle_updates(ir::Program program, const PassContext& context);

// Gives each workgroup results of its own, which the launcher takes in, in order.
//
//   kernel: parallel i: reduce add s[0], x[i]    =>   kernel: part = 0; parallel i: reduce add part
//                                                             parts[workgroup] = part
//                                                     for each workgroup: s[0] += parts[workgroup]
//
// A scatter-add gets a row of bins for each workgroup likewise. A cell that no update changes is
// not written.
ir::Program split_updates(ir::Program program, const PassContext& context);

}  // namespace heddle
