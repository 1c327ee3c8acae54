#pragma once

#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

// Whether the body calls or divides, which may take any number of registers.
bool has_long_operation(const ir::Block& body);

// A value for Kernel::resident_blocks that fills a multiprocessor with blocks of `threads`, or 0
// where `body` may need more registers than that leaves.
int resident_blocks_for(const ir::Block& body, int threads, const Target& target);

}  // namespace heddle
