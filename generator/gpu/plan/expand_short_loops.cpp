#include "generator/gpu/plan/expand_short_loops.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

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
    if (copies.size() + loop->body.size() > thresholds::most_expanded_statements) return {stmt};
    append(copies, copy_for(*loop, value, names));
  }
  return copies;
}

}  // namespace

std::optional<Nest> with_short_loops_expanded(Nest nest, Names& names) {
  if (!contains_stmt<ForLoop>(nest.body) || contains_stmt<Dot, Reduce, Allocate>(nest.body))
    return {};
  const std::vector<Access> accesses = accesses_in(nest.body);
  nest.body =
      rewrite_stmts(nest.body, [&](const Stmt& stmt) { return expanded(stmt, accesses, names); });
  return nest;
}

}  // namespace heddle
