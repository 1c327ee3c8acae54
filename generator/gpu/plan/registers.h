// Estimates of a thread's registers, and the occupancy that they allow.
#pragma once

#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

// Whether the body calls or divides, which may take any number of registers.
bool has_long_operation(const ir::Block& body);

// Whether it has doubles, or any but the shortest functions of libm.
bool is_heavy(const ir::Block& body);

// The registers that a thread needs beside the cells that it holds.
int reserved_registers(const ir::Block& body);

// A value for Kernel::resident_blocks that leaves each of `threads` so many registers.
int resident_blocks_at(int registers, int threads, const Target& target);

// One that fills a multiprocessor, or 0 where `body` may need more registers than that leaves.
int resident_blocks_for(const ir::Block& body, int threads, const Target& target);

}  // namespace heddle
