#include "generator/gpu/plan/flatten_rows.h"

#include <algorithm>
#include <optional>
#include <span>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/cells.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using Loops = std::span<const ForLoop>;

bool runs_through(const Access& access, Loops loops) {
  if (!stride_along(access, loops.back().counter)) return false;
  const auto breaks = [&](const ForLoop& outer, const ForLoop& inner) {
    return !runs_on(access, outer, inner);
  };
  return std::ranges::adjacent_find(loops, breaks) == loops.end();
}

// How many of the innermost loops all stores walk as one.
size_t unbroken_depth(const Nest& nest) {
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  size_t depth = nest.loops.size();
  const auto is_unbroken = [&](const Access& it) {
    return !it.is_write || runs_through(it, Loops(nest.loops).last(depth));
  };
  while (depth > 1 && !std::ranges::all_of(accesses, is_unbroken)) --depth;
  return depth;
}

Block following(const Var& cell, Loops loops, const Nest& nest) {
  Substitution start;
  for (const ForLoop& loop : loops) start[loop.counter.name] = loop.begin;
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  return rewrite_cells(nest.body, [&](const Load& it) -> Expr {
    const auto access = std::ranges::find_if(accesses, [&](const Access& known) {
      return known.array == it.array && known.subscript == it.subscripts.front();
    });
    if (access == accesses.end() || !runs_through(*access, loops)) return {};
    const Polynomial step = Polynomial(cell) * *stride_along(*access, loops.back().counter);
    const Polynomial first(substitute(access->subscript, start));
    return load(it.array, {(first + step).to_expr()}, it.location);
  });
}

}  // namespace

bool stores_run_on(const Nest& nest) { return unbroken_depth(nest) > 1; }

std::optional<FlatNest> flattened(const Nest& nest, Names& names) {
  if (nest.loops.size() < 2 || !nest.is_rectangular()) return {};
  const size_t unbroken = unbroken_depth(nest);
  const Loops loops = Loops(nest.loops).last(unbroken > 1 ? unbroken : nest.loops.size());
  const Var cell = names.fresh("cell", index_type);
  std::vector<Expr> counts = trip_counts(loops);
  const Expr cells = product_of(counts);
  for (Expr& count : counts) count = cast(unsigned_type, count);

  Nest flat{nest.loops, unfold(cast(unsigned_type, cell), loops, counts)};
  flat.loops.resize(nest.loops.size() - loops.size());
  flat.loops.push_back({cell, constant(index_type, 0), cells, {}, Binding::Parallel});
  append(flat.body, following(cell, loops, nest));
  return FlatNest{flat, binary(BinaryOp::LessEqual, cells, constant(index_type, UINT32_MAX))};
}

}  // namespace heddle
