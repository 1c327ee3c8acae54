#include "generator/gpu/plan/shared_tiles.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool is_harmless(const Expr& expr) {
  bool is_plain = without_traps(expr) == expr;
  visit_exprs(expr, [&](const Expr& it) {
    const bool may_overflow = it.as<Binary>() && it.type() == int_type;
    is_plain &= !it.as<Load>() && !may_overflow &&
                !(it.as<Cast>() && it.as<Cast>()->operand.type().is_float());
  });
  return is_plain;
}

}  // namespace

Plan plan_over(const Nest& nest) {
  Plan plan;
  for (const ForLoop& loop : nest.loops) plan.axes.push_back(loop.counter);
  return plan;
}

void give_tile(Stream& stream, int dimensions, Names& names, Type cell) {
  if (cell == void_type) cell = stream.array.type;
  stream.route = Route::Shared;
  stream.tile = names.derived(stream.array, "tile", array_of(cell.scalar, dimensions));
}

Digits lanes_along(int fast, const Expr& across, int slow, const Expr& threads) {
  const Expr one = constant(int_type, 1);
  return {{fast, across, one}, {slow, threads / across, one}};
}

bool copies_anywhere(const Type& cell, const Target& target) {
  return !target.async_copies.land_in_a_row && target.async_copies.take(cell.element_bytes());
}

Expr chosen_by_launcher(const std::string& name, const Expr& value, Block& launcher, Names& names) {
  const Var var = names.fresh(name, int_type);
  launcher.push_back(make(Declare{var, simplify(cast(int_type, value))}));
  return var;
}

std::optional<GuardedLoad> as_guarded_load(const Expr& value) {
  const auto* it = value.as<Select>();
  if (!it) return {};
  const bool loads_if_true = it->if_true.as<Load>() != nullptr;
  const auto* cell = (loads_if_true ? it->if_true : it->if_false).as<Load>();
  const Expr& fill = loads_if_true ? it->if_false : it->if_true;
  if (!cell || !cell->array.type.is_pointer()) return {};
  if (!is_harmless(fill) || !is_harmless(cell->subscripts.front())) return {};
  return GuardedLoad{loads_if_true ? it->condition : unary(UnaryOp::Not, it->condition), *cell,
                     fill};
}

Plan with_staged_stores(Plan plan, int block_threads, const KernelSite& site) {
  if (plan.axes.size() != 1) return plan;
  const int lanes = static_cast<int>(*evaluate(count_of(plan.layout.registers)));
  const Expr threads = named_constant("threads", block_threads);
  int room = site.context.target.static_shared_bytes / 2;
  for (Stream& stream : plan.streams) {
    const auto is_rival = [&](const Stream& it) {
      return &it != &stream && it.is_stored && it.array == stream.array;
    };
    const int cells = stream.cells(lanes);
    const int bytes = block_threads * cells * stream.array.type.element_bytes();
    if (!stream.is_stored || stream.is_masked || std::ranges::any_of(plan.streams, is_rival) ||
        cells < thresholds::least_staged_vectors * stream.width || bytes > room)
      continue;
    room -= bytes;
    give_tile(stream, 1, site.names);
    stream.layout.lanes = {{stream.at, threads, constant(int_type, stream.width)}};
    stream.layout.then(&Layout::offsets, stream.at, threads * cells);
  }
  return plan;
}

}  // namespace heddle
