#include "generator/gpu/tile/builders.h"

#include <utility>

namespace heddle {

using namespace ir;

Expr int_constant(int64_t value) { return constant(int_type, value); }

Stmt declare(const Var& var, const Expr& value) {
  return make(Declare{var, var.type.is_value() ? cast(var.type, value) : value});
}

Stmt comment(std::string text) { return make(Comment{std::move(text)}); }

Stmt unrolled(const Var& counter, const Expr& count, Block body) {
  return make(ForLoop{counter, int_constant(0), count, std::move(body), Binding::Unrolled});
}

Var declare_thread(Block& block, Names& names) {
  Var thread = names.fresh("thread", int_type);
  block.push_back(declare(thread, grid_query(GridValue::ThreadIndex, 0)));
  return thread;
}

ForLoop on_blocks(const ForLoop& loop, const Expr& workload, Names& names) {
  ForLoop blocks = loop;
  blocks.binding = Binding::Blocks;
  if (constant_value(workload) != 1) {
    blocks.counter = names.derived(loop.counter, "first", index_type);
    blocks.step = cast(index_type, workload);
  }
  return blocks;
}

std::string block_count_name(const ForLoop& blocks) {
  const std::string stem = stem_of(blocks.counter.name);
  return (blocks.step ? stem.substr(0, stem.rfind('_')) : stem) + "_blocks";
}

}  // namespace heddle
