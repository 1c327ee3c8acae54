#include "generator/parallelize/restate/snapshots.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The only store to the caller's memory, if it goes from cell to cell.
const Access* only_store(const std::vector<Access>& accesses, const ForLoop& loop,
                         const VarSet& scratch) {
  const auto is_store = [&](const Access& it) {
    return it.is_write && !scratch.contains(it.array.name);
  };
  const auto store = std::ranges::find_if(accesses, is_store);
  if (std::ranges::count_if(accesses, is_store) != 1 || !store->domain.is_static(store->subscript))
    return nullptr;
  const int64_t step = store->index.stride(loop.counter).value_or(0);
  return step == 1 || step == -1 ? &*store : nullptr;
}

}  // namespace

Snapshots with_snapshots(const Block& region, ScheduleContext& context) {
  Snapshots result{.region = region};
  const ForLoop* loop = as_lone_loop(region);
  if (!loop || contains_stmt<ForLoop, While>(loop->body) ||
      !Domain(region).is_parameter(loop->begin + loop->end))
    return result;
  const std::vector<Access> accesses = accesses_in(region);
  const Access* store = only_store(accesses, *loop, context.scratch);
  if (!store) return result;
  const Var& output = store->array;
  const bool rises = store->index.stride(loop->counter) == 1;
  const auto at_trip = [&](const Expr& trip) {
    return collect_terms(substitute(store->subscript, {{loop->counter.name, trip}}));
  };
  const Expr first = at_trip(rises ? loop->begin : loop->end - 1);
  const Expr end = collect_terms(at_trip(rises ? loop->end - 1 : loop->begin) + 1);

  for (const auto& [name, input] : pointers_among(used_vars(region))) {
    const std::vector<Access> own = accesses_to(input, accesses);
    const auto is_beside = [&](const Access& it) {
      return it.array != input || (&it < store && it.index == store->index);
    };
    if (input == output || input.type.scalar != output.type.scalar ||
        are_known_apart(input, output, context) || !std::ranges::all_of(accesses, is_beside) ||
        std::ranges::all_of(own, &Access::is_conditional))
      continue;
    Names& names = context.names;
    const Var is_copied = names.derived(input, "is_copied", bool_type);
    const Var old = names.derived(input, "old", pointer_to(input.type.scalar));
    const Var chosen = names.fresh(stem_of(name), input.type);
    const Var cell = names.fresh("cell", index_type);
    const Var& low = rises ? output : input;
    const Var& high = rises ? input : output;
    const Expr is_ahead = all_of(
        {binary(BinaryOp::LessEqual, low, high),
         binary(BinaryOp::Less, high, address(low, {trip_count(*loop)})), at_least(first, 0),
         at_most(Polynomial(end) * input.type.element_bytes(), thresholds::most_expanded_bytes)});
    const Nest copy{{{cell, first, end, {}, Binding::Parallel}},
                    {make(Store{old, {cell}, load(input, {cell})})}};
    append(
        result.setup,
        {make(Declare{is_copied, simplify(is_ahead)}),
         make(Allocate{old, {select(is_copied, end, index_constant(0))}, Memory::Scratch}),
         make(IfThenElse{is_copied,
                         {if_it_has_work(copy, {.label = "snapshot"}, region.front().location())}}),
         make(Declare{chosen, select(is_copied, old, input)})});
    result.region = rename(result.region, input, chosen);
  }
  return result;
}

}  // namespace heddle
