#include "generator/gpu/plan/flatten_rows.h"

#include <algorithm>
#include <optional>
#include <span>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/cells.h"
#include "generator/gpu/plan/stencil_plan.h"
#include "generator/gpu/plan/tile_plan.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using Loops = std::span<const ForLoop>;

// A division costs the same for any cell, so narrow cells leave the flat walk at shorter rows.
constexpr int short_row_cells_times_lanes = 16384;
// Where the stores skip from row to row, the flat walk moves single cells, and wins only over rows
// that are mostly head and remainder.
constexpr int short_pitched_row_cells = 128;

Expr trips_of(Loops loops) {
  Expr product = constant(index_type, 1);
  for (const ForLoop& loop : loops) product = product * trip_count(loop);
  return simplify(product);
}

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

Nest flattened(const Nest& nest, size_t depth, Names& names) {
  const Loops loops = Loops(nest.loops).last(depth);
  const Var cell = names.fresh("cell", index_type);
  Nest flat{{nest.loops.begin(), nest.loops.end() - static_cast<ptrdiff_t>(depth)}};
  flat.loops.push_back({cell, constant(index_type, 0), trips_of(loops), {}, Binding::Parallel});
  Expr rest = cast(unsigned_type, cell);
  for (size_t at = depth; at-- > 0;) {
    const Expr trips = cast(unsigned_type, trip_count(loops[at]));
    const Expr trip = cast(index_type, at == 0 ? rest : rest % trips);
    flat.body.push_back(make(Declare{loops[at].counter, loops[at].begin + trip}));
    rest = rest / trips;
  }
  append(flat.body, following(cell, loops, nest));
  return flat;
}

// When the nest's usual kernel would leave most of its threads idle. Nothing if it never does.
Expr is_short(const Nest& nest, bool is_pitched, const Target& target) {
  const auto below = [](const Expr& count, int limit) {
    return less(count, constant(index_type, limit));
  };
  const Expr row = trip_count(nest.loops.back());
  if (const TilePlan tiles = plan_tiles(nest, target); !tiles.loads.empty()) {
    if (nest.loops.size() == 2) return {};
    return below(row * trip_count(nest.loops[tiles.load_loop]),
                 tiles.along_stores * tiles.along_loads / 2);
  }
  const VectorPlan vectors = plan_vectors(nest, target);
  if (!vectors.stores_vectors() || !plan_stencil(nest).tile.empty()) return {};
  return below(row,
               is_pitched ? short_pitched_row_cells : short_row_cells_times_lanes / vectors.lanes);
}

Block flatten_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::None) return site.unchanged();
  const Nest& nest = site.nest;
  if (nest.loops.size() < 2 || !nest.is_rectangular()) return site.unchanged();
  if (contains_stmt<Reduce, Dot>(nest.body)) return site.unchanged();
  const size_t unbroken = unbroken_depth(nest);
  const size_t depth = unbroken > 1 ? unbroken : nest.loops.size();
  const Expr is_worth_it = is_short(nest, unbroken == 1, site.context.target);
  if (!is_worth_it) return site.unchanged();
  const Expr fits = binary(BinaryOp::LessEqual, trips_of(Loops(nest.loops).last(depth)),
                           constant(index_type, UINT32_MAX));
  const Expr condition = simplify(all_of({is_worth_it, fits}));
  if (evaluate(condition) == 0) return site.unchanged();

  site.remark("short rows are walked as one loop");
  const Block usual = site.unchanged();
  const Block body = flattened(nest, depth, site.names).to_block();
  if (evaluate(condition)) return {site.with_body(body)};
  site.kernel.label = "short_rows";
  return {make(IfThenElse{condition, {site.with_body(body)}, usual}, site.location)};
}

}  // namespace

Program flatten_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, flatten_in_kernel);
}

}  // namespace heddle
