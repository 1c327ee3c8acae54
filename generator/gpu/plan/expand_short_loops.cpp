#include "generator/gpu/plan/expand_short_loops.h"

#include <algorithm>

#include "generator/gpu/plan/stencil_plan.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Enough for a 7 x 7 window, with a statement or two around it.
constexpr size_t most_statements = 64;

Block copy_for(const ForLoop& loop, int64_t value, Names& names) {
  Block copy = substitute(loop.body, {{loop.counter.name, constant(loop.counter.type, value)}});
  if (value != evaluate(loop.begin)) {
    for (const auto& [name, var] : declared_vars(copy)) {
      copy = rename(copy, var, names.fresh(stem_of(name), var.type));
    }
  }
  return rewrite_exprs(copy, collect_terms);
}

// An input may be the very array that a serial loop writes. Once the loop is gone, nothing would
// keep the loads behind its stores.
bool may_feed_itself(const ForLoop& loop, const std::vector<Access>& accesses) {
  if (loop.binding == Binding::Unrolled) return false;
  return std::ranges::any_of(accesses_in(loop.body), [&](const Access& store) {
    return store.is_write && std::ranges::any_of(accesses, [&](const Access& it) {
             return !it.is_write && it.array != store.array &&
                    it.array.type.scalar == store.array.type.scalar;
           });
  });
}

Block expanded(const Stmt& stmt, const std::vector<Access>& accesses, Names& names) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop || exits_early(loop->body)) return {stmt};
  if (may_feed_itself(*loop, accesses)) return {stmt};
  const auto begin = evaluate(loop->begin);
  const auto end = evaluate(loop->end);
  if (!begin || !end || loop->body.empty()) return {stmt};
  Block copies;
  for (int64_t value = *begin; value < *end; ++value) {
    if (copies.size() + loop->body.size() > most_statements) return {stmt};
    append(copies, copy_for(*loop, value, names));
  }
  return copies;
}

Block expand_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::None) return site.unchanged();
  Nest nest = site.nest;
  if (nest.loops.empty() || !contains_stmt<ForLoop>(nest.body)) return site.unchanged();
  if (contains_stmt<Dot, Reduce, Allocate>(nest.body)) return site.unchanged();
  const std::vector<Access> accesses = accesses_in(nest.body);
  Names names = site.names;
  nest.body =
      rewrite_stmts(nest.body, [&](const Stmt& stmt) { return expanded(stmt, accesses, names); });
  if (plan_stencil(nest).tile.empty() &&
      !plan_vectors(nest, site.context.target).stores_vectors()) {
    return site.unchanged();
  }
  site.names = names;
  site.remark("short loops are written out");
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program expand_short_loops(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, expand_in_kernel);
}

}  // namespace heddle
