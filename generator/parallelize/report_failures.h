// Has the launcher learn of a check that fails in a kernel of one thread.
//
//   kernel: if x[0] < 0 { fail; return }   =>   kernel: if x[0] < 0 { failed[0] = 1; return }
//                                               if fetch(failed) != 0 { fail; return }
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program report_failures(ir::Program program, const PassContext& context);

}  // namespace heddle
