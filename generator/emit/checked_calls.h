// Has a GPU's launcher return at the first call of the vendor's runtime that fails.
//
//     first<<<..>>>(..);         first<<<..>>>(..);
//     second<<<..>>>(..);   =>   if (!heddle::is_healthy()) return cudaGetLastError();
//                                second<<<..>>>(..);
//
// Later kernels would work on what was never written, and before ROCm 7 any later call erases the
// error. The last call needs no test, unless scratch memory is freed after it. Nothing is allocated
// after a failure, so one test serves a launch and the allocations that follow it.
#pragma once

#include "ir/program.h"

namespace heddle {

ir::Function with_checked_calls(ir::Function launcher);

}  // namespace heddle
