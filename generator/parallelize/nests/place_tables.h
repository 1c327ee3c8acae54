// Gives kernels their own copy of each constant table, which stands beside them in the file under
// the function's name. The launcher reads its own copy, and so waits for no stream.
//
//   n = fetch(&sizes[l]); kernel: .. sizes[i] ..    =>    n = sizes[l]; kernel: .. f_sizes[i] ..
//
// On a GPU, any other use in the launcher is of an address that a kernel may be given.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

// It follows outline_kernels.
ir::Program place_tables(ir::Program program, const PassContext& context);

}  // namespace heddle
