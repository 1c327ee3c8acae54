#include "generator/parallelize/restate/delay_stores.h"

#include <algorithm>
#include <functional>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/useful_sizes.h"
#include "generator/analysis/store_order.h"
#include "generator/parallelize/restate/store_sites.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Under which the loads come first, if they can.
std::optional<std::vector<Expr>> conditions_for(const Var& array, const Block& nest) {
  const std::vector<Access> accesses = accesses_to(array, accesses_in(nest));
  const auto store = std::ranges::find_if(accesses, &Access::is_write);
  const auto is_static = [](const Access& it) {
    return !it.is_write || it.domain.is_static(it.subscript);
  };
  if (store == accesses.end() || std::ranges::all_of(accesses, &Access::is_write) ||
      !std::ranges::all_of(accesses, is_static) || is_pointed_into(nest, array))
    return {};
  if (auto it = when_loads_come_first(array, nest, std::identity())) return it;
  for (const int64_t sign : {1, -1}) {
    std::vector<Expr> signs;
    for (const Access& it : accesses) {
      const Polynomial gap = (it.index - store->index) * sign;
      if (!gap.as_constant() && it.domain.is_parameter(gap.to_expr()))
        append_once(signs, at_most(0, gap));
    }
    if (signs.empty()) return {};
    if (!useful_sizes_meet(signs, store->domain)) continue;
    if (auto it = when_loads_come_first(array, nest, std::identity(), all_of(signs))) {
      append(*it, signs);
      return it;
    }
  }
  return {};
}

// The loops around the statements that are `kept`, with no other.
Block only_loops_around(const Block& block, const std::function<Block(const Stmt&)>& kept) {
  Block code;
  for (const Stmt& stmt : block) {
    if (stmt.as<ForLoop>()) {
      code.push_back(
          map_bodies(stmt, [&](const Block& it) { return only_loops_around(it, kept); }));
      continue;
    }
    append(code, kept(stmt));
    for (const Block* body : bodies_of(stmt)) append(code, only_loops_around(*body, kept));
  }
  return code;
}

}  // namespace

std::optional<Restatement> delay_stores(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region) || contains_stmt<Exit, While>(region)) return {};
  Names& names = context.names;
  const Block nest = with_own_stores_forwarded(region, names);
  Restatement result{.remark = "the stores wait in scratch memory until the old values are read"};
  const bool carries_cells = std::ranges::any_of(accesses_in(region), [](const Access& it) {
    return it.is_write && it.domain.is_parameter(it.subscript);
  });
  for (const auto& [name, array] : pointers_among(stored_arrays(region))) {
    const std::vector<Access> own = accesses_to(array, accesses_in(nest));
    const auto is_in_place = [&](const Access& it) { return it.index == own.front().index; };
    // An iteration that works out a carried value again reads its neighbour's cells.
    if (!carries_cells && std::ranges::all_of(own, is_in_place)) continue;
    const auto conditions = conditions_for(array, nest);
    if (!conditions) continue;
    result.kept_apart.emplace(name, array);
    for (const Expr& it : *conditions) result.scratch.require(it);
  }
  const auto is_delayed = [&](const Stmt& it) {
    return it.as<Store>() && result.kept_apart.contains(it.as<Store>()->array.name);
  };
  Block clearings;
  Block late;
  bool has_fixed_loops = true;
  const Block early = rewrite_sites(nest, is_delayed, [&](const StoreSite& site) {
    has_fixed_loops &= site.slots.has_value();
    if (!site.slots) return Block{};
    const Store& store = *site.stmt.as<Store>();
    const Expr slot = value_of(site.slots->slot);
    const Var values =
        result.scratch.allocate(names.derived(store.array, "new", store.array.type), *site.slots);
    Domain place(nest);
    for (const ForLoop& loop : site.loops) {
      has_fixed_loops &= place.is_static(loop.begin + loop.end);
      place = place.inside(loop);
    }
    Block code = {make(Store{values, {slot}, store.value}, site.stmt.location())};
    late.push_back(
        make(Store{store.array, store.subscripts, load(values, {slot})}, site.stmt.location()));
    if (!site.is_conditional) return code;
    const Var marks =
        result.scratch.allocate(names.derived(store.array, "is_new", bool_type), *site.slots);
    clearings.push_back(clearing(marks, site.slots->count()));
    code.push_back(make(Store{marks, {slot}, constant(bool_type, 1)}));
    late.back() = make(IfThenElse{load(marks, {slot}), {late.back()}});
    return code;
  });
  if (late.empty() || !has_fixed_loops) return {};
  size_t next = 0;
  const Block copies = only_loops_around(
      nest, [&](const Stmt& it) { return is_delayed(it) ? Block{late[next++]} : Block{}; });
  result.code = concat({clearings, normalized(early, context), names.renewed(simplify(copies))});
  return result;
}

}  // namespace heddle
