// A drop-in call takes some values once, that the C reads anew each time. On a CPU that is all that
// its entry must look into: if a store could reach one of them, the original code runs.
//
//   for i < n: y[i] = x[i]    =>    writes(watch, y, 0, n)
#pragma once

#include "ir/program.h"

namespace heddle {

// Takes a serial function in normal form. The result has the same parameters after a leading
// `heddle_runtime::Watch&`, to which it reports all that the function may write.
ir::Function written_spans(const ir::Function& normal);

}  // namespace heddle
