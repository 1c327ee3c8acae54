// Small pieces of IR that several lowering passes build.
#pragma once

#include <cstdint>
#include <string>

#include "generator/analysis/nest.h"
#include "ir/names.h"

namespace heddle {

ir::Expr int_constant(int64_t value);
ir::Stmt declare(const ir::Var& var, const ir::Expr& value);
ir::Stmt comment(std::string text);
ir::Stmt unrolled(const ir::Var& counter, const ir::Expr& count, ir::Block body);

// Declares an int that numbers the threads of a block.
ir::Var declare_thread(ir::Block& block, ir::Names& names);

// Gives a parallel loop to blocks, `workload` iterations to each. The new counter is the first of
// those, or the loop's own where the workload is one.
ir::ForLoop on_blocks(const ir::ForLoop& loop, const ir::Expr& workload, ir::Names& names);

// What to call the number of blocks along a loop that on_blocks made.
std::string block_count_name(const ir::ForLoop& blocks);

}  // namespace heddle
