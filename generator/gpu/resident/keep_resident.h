// Runs a launcher's loop of small steps in one kernel, with barriers in place of launches.
//
//   for t:                              add up the work of all steps, and test their guards
//     launch: parallel i: b[i] = ..  => if it is small:  one block:  for t: ..; wait; ..; wait
//     launch: parallel i: a[i] = ..     if it is larger: a cooperative grid, likewise
//                                       otherwise:       the loop of launches
//
// The launcher walks the loop once without launching, so nothing is assumed of any step that its
// own guard does not say.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program keep_resident(ir::Program program, const PassContext& context);

}  // namespace heddle
