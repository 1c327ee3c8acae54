#include "generator/gpu/plan/teams/recompute_stores.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/row_plan.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The sweep's body as far as it gives the stream's cell a value, in `value`.
Block computing(const ForLoop& sweep, const RowStream& stream, bool is_loaded, const Var& value) {
  const Expr cell = load(stream.array, {stream.subscript});
  if (!is_loaded) return with_cell_in_variable(sweep.body, *cell.as<Load>(), value);
  Block code = {make(Declare{value, cell})};
  append(code, redirect_stream(sweep.body, stream, value));
  return code;
}

Block with_fresh_names(Block block, const Var& kept, Names& names) {
  for (const auto& [name, var] : declared_vars(block)) {
    if (var != kept) block = rename(block, var, names.fresh(name, var.type));
  }
  return block;
}

std::optional<Nest> recomputed(const RowPlan& plan, const RowStream& stream, Names& names) {
  const auto& uses = stream.uses;
  const auto first = std::ranges::find_if(uses, &StreamUse::is_stored);
  if (first == uses.end()) return {};
  const auto second = std::find_if(first + 1, uses.end(), [](auto it) { return it.is_used; });
  if (second == uses.end() || !second->is_stored) return {};
  const size_t from = plan.sweeps[first - uses.begin()];
  const size_t to = plan.sweeps[second - uses.begin()];
  Nest nest = plan.nest;
  ForLoop earlier = *as_sweep(nest.body[from]);
  ForLoop later = *as_sweep(nest.body[to]);

  // Any other array that is written might, in place, be one that is read again.
  const Block span(nest.body.begin() + static_cast<ptrdiff_t>(from),
                   nest.body.begin() + static_cast<ptrdiff_t>(to) + 1);
  if (stored_arrays(span).size() > 1 || contains_stmt<Evaluate>(span)) return {};

  const Var value = names.derived(stream.array, "cell", stream.array.type.element());
  earlier.body = computing(earlier, stream, first->is_loaded, value);
  Block again = earlier.body;
  for (const Reduce& reduce : reductions_out_of(again))
    again = rewrite_reduces(again, reduce, [](const Reduce&) { return Block{}; });
  if (intersect(free_vars(again), assigned_vars(span))) return {};
  const auto is_input = [&](const RowStream& it) {
    return !it.is_broadcast && used_vars(again).contains(it.array.name);
  };
  if (std::cmp_greater(std::ranges::count_if(plan.streams, is_input),
                       thresholds::most_recomputed_inputs))
    return {};

  again = with_fresh_names(again, value, names);
  append(again, redirect_stream(later.body, stream, value));
  again.push_back(make(Store{stream.array, {stream.subscript}, value}));
  earlier.body = with_value_forwarded(earlier.body, value);
  later.body = with_value_forwarded(again, value);
  nest.body[from] = make(earlier, nest.body[from].location());
  nest.body[to] = make(later, nest.body[to].location());
  return nest;
}

}  // namespace

Nest recompute_stores(Nest nest, KernelSite& site) {
  if (holds_scan(nest.body)) return nest;
  const auto plan = plan_rows(nest);
  if (!plan) return nest;
  for (const RowStream& stream : plan->streams) {
    if (auto changed = recomputed(*plan, stream, site.names)) {
      site.remark("cells of '" + stem_of(stream.array.name) + "' are stored only once");
      return recompute_stores(*changed, site);
    }
  }
  return nest;
}

}  // namespace heddle
