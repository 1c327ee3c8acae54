// Lengthens the rows of each shared array by the padding with which the address model counts the
// fewest bank conflicts. Padding comes in whole accesses, so vectors stay aligned. A remark gives
// the conflicts that are left, and counts the accesses that the model could not evaluate.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program pad_shared(ir::Program program, const PassContext& context);

}  // namespace heddle
