// Lengthens the rows of each shared array by the padding with which the address model counts the
// fewest bank conflicts. Padding comes in whole accesses, so vectors stay aligned.
#pragma once

#include "generator/driver/pass.h"

namespace heddle {

ir::Program pad_shared(ir::Program program, const PassContext& context);

}  // namespace heddle
