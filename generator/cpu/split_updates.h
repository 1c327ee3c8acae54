// Gives each workgroup results of its own, which the launcher takes in, in order.
//
//   kernel: parallel i: reduce add s[0], x[i]    =>   kernel: part = 0; parallel i: reduce add part
//                                                             parts[workgroup] = part
//                                                     for each workgroup: s[0] += parts[workgroup]
//
// A scatter-add gets a row of bins for each workgroup likewise. A cell that no update changes is
// not written.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program split_updates(ir::Program program, const PassContext& context);

// Whether each scatter-add reaches few enough cells for that.
bool fits_bins(const ir::Block& body);

}  // namespace heddle
