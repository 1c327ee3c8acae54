// What the CPU's passes ask about loops, and the loops that they build.
//
// In a finished CPU kernel one thread runs every loop, and bindings are hints for the host's
// compiler: Parallel is a loop to vectorize, and Team one over lanes that should stay in registers.
#pragma once

#include <string>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

inline constexpr int64_t cache_line_bytes = 64;

// Whether the loop has so few trips, with those inside it, that it counts as straight code.
bool is_short_loop(const ir::Stmt& stmt);
bool holds_long_loop(const ir::Block& block);

// For a block whose loops are all short.
ir::Block with_loops_unrolled(const ir::Block& block);

// Whether iterations update cells that they share, so that each workgroup needs its own.
bool leaves_partial_results(const ir::Block& body);

// Whether the function is one of libm's that stay a call, and so keep a loop scalar.
bool is_library_call(const ir::Expr& expr);

// `value` of index_type, under a name in the emitted code.
ir::Expr named_extent(std::string name, int64_t value);

ir::Stmt loop_over(const ir::Var& counter, const ir::Expr& begin, const ir::Expr& end,
                   ir::Block body, ir::Binding binding = ir::Binding::Serial);

// A field of the workgroup that a kernel is running, such as "number" or "thread".
ir::Expr of_workgroup(std::string name);

// A loop, taken `extent` iterations at a time. Inside a tile the loop keeps its own counter.
struct Tile {
  Tile(const ir::ForLoop& whole, ir::Expr extent, ir::Names& names, const std::string& word = "");

  // Runs `body` once for each tile, with `first` and `end` declared.
  ir::Stmt for_each_tile(const ir::Block& body) const;
  // Runs `body` for each iteration of the tile.
  ir::Stmt inside(ir::Block body, ir::Binding binding = ir::Binding::Serial) const;
  ir::ForLoop range() const { return {loop.counter, first, end}; }
  ir::Expr offset() const { return loop.counter - first; }

  ir::ForLoop loop;
  ir::Expr extent;
  ir::Var first, end;
};

// Working memory of each thread, in one allocation that the launcher makes.
class ThreadMemory {
 public:
  explicit ThreadMemory(KernelSite& site);

  // A pointer to `count` cells that start on a cache line.
  ir::Var add(const ir::Var& named_after, const std::string& suffix, ir::Scalar scalar,
              int64_t count);
  // The allocation, and the site's kernel with the pointers declared before `body`.
  ir::Block launch(const ir::Block& body) const;

 private:
  KernelSite& site_;
  ir::Var all_, own_;
  int64_t bytes_ = 0;
  ir::Block pointers_;
};

}  // namespace heddle
