#include "generator/parallelize/restate/recompute_carried.h"

#include <algorithm>

#include "generator/analysis/sweeps.h"
#include "generator/parallelize/restate/carried_slices.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// What sets the variable for the next iteration, if that reads nothing which is carried.
std::optional<Block> last_value_of(const Var& var, const ForLoop& loop) {
  const auto sets_it = [&](const Stmt& it) { return assigned_vars({it}).contains(var.name); };
  const auto last = std::find_if(loop.body.rbegin(), loop.body.rend(), sets_it);
  if (!last->as<Assign>()) return {};
  const Var next{"'next", var.type};
  Block body(loop.body.begin(), last.base() - 1);
  body.push_back(make(Assign{next, last->as<Assign>()->value}));
  const Block slice = updates_of({{next.name, next}}, body);
  if (intersect(free_vars(slice), united(carried_vars(loop), stored_arrays(loop.body))) ||
      contains_stmt<Evaluate>(slice) || node_count(slice) > thresholds::most_recomputed_nodes)
    return {};
  return rename(slice, next, var);
}

bool close_one(FramedLoop& framed, Restatement& result, Names& names) {
  ForLoop& loop = framed.loop;
  for (const auto& [name, var] : carried_vars(loop)) {
    const auto slice = var.type.is_value() ? last_value_of(var, loop) : std::nullopt;
    if (!slice) continue;
    const auto before = [&](const Expr& place) {
      const Block code = substitute(*slice, {{loop.counter.name, place - 1}});
      return make(IfThenElse{less(loop.begin, place), names.renewed(code)});
    };
    const Var own = names.fresh(stem_of(name), var.type);
    framed.after.insert(framed.after.begin(), before(loop.end));
    loop.body = concat(
        {{make(Declare{own, var})}, rename(concat({{before(loop.counter)}, loop.body}), var, own)});
    result.kept_apart.merge(pointers_among(used_vars(*slice)));
    return true;
  }
  return false;
}

}  // namespace

std::optional<Restatement> recompute_carried(const Block& region, ScheduleContext& context) {
  const ForLoop* loop = as_lone_loop(region);
  if (!loop || exits_early(loop->body)) return {};
  Restatement result{.remark = "each iteration works out again what the one before hands it"};
  FramedLoop framed{.loop = *loop, .location = region.front().location()};
  carry_in_variables(framed, result, context);
  if (!close_one(framed, result, context.names)) return {};
  while (close_one(framed, result, context.names)) {
  }
  result.code = normalized(
      located(concat({framed.before, {make(framed.loop)}, framed.after}), framed.location),
      context);
  return result;
}

}  // namespace heddle
