#include "generator/schedule/promote_accumulators.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/bounds.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool stores_directly(const Block& block, const Var& array) {
  return !exits_early(block) && std::ranges::any_of(block, [&](const Stmt& stmt) {
    return stmt.as<Store>() && stmt.as<Store>()->array == array;
  });
}

// The one subscript with which a thread uses `array`, if it does so inside a loop.
Expr accumulated_cell(const Nest& nest, const Var& array) {
  const std::vector<Access> accesses = accesses_to(array, accesses_in(nest.body));
  const bool is_one_cell = std::ranges::all_of(accesses, [&](const Access& access) {
    return access.index == accesses.front().index && access.domain.is_parameter(access.subscript);
  });
  const bool is_in_loop = std::ranges::any_of(accesses, [](const Access& access) {
    return access.is_write && !access.domain.counters().empty();
  });
  return is_one_cell && is_in_loop ? accesses.front().subscript : Expr();
}

// The cell is touched only where `is_used` holds.
Block promote(const Block& body, const Var& array, const Expr& subscript, const Expr& is_used,
              Names& names) {
  const Var value = names.derived(array, "value", array.type.element());
  const Block loads_replaced = rewrite_exprs(body, [&](const Expr& expr) {
    return expr.as<Load>() && expr.as<Load>()->array == array ? Expr(value) : expr;
  });
  Block result = rewrite_stmts(loads_replaced, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    if (!store || store->array != array) return {stmt};
    return {make(Assign{value, store->value}, stmt.location())};
  });

  const Expr old_value =
      simplify(select(is_used, load(array, {subscript}), constant(value.type, 0)));
  const auto first = std::ranges::find_if(
      result, [&](const Stmt& stmt) { return free_vars({stmt}).contains(value.name); });
  if (const auto* assign = first->as<Assign>(); assign && assign->var == value) {
    *first = make(Declare{value, substitute(assign->value, {{value.name, old_value}})},
                  first->location());
  } else {
    result.insert(first, make(Declare{value, old_value}));
  }
  append(result, either(is_used, {make(Store{array, {subscript}, value})}, {}));
  return result;
}

Block promote_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty()) return site.unchanged();
  const Domain launcher(site.kernel.body);
  const auto* only_loop = nest.body.size() == 1 ? nest.body.front().as<ForLoop>() : nullptr;
  const Block original = nest.body;

  Expr loop_runs;
  for (const auto& [name, array] : stored_arrays(original)) {
    const Expr subscript = array.type.is_pointer() ? accumulated_cell(nest, array) : Expr();
    if (!subscript) continue;
    Expr is_used = constant(bool_type, 1);
    if (!stores_directly(original, array)) {
      if (!only_loop || !stores_directly(only_loop->body, array)) continue;
      const Expr bounds = only_loop->begin + only_loop->end;
      if (launcher.is_parameter(bounds)) {
        loop_runs = at_most(1, Polynomial(trip_count(*only_loop)));
      } else if (!uses_any(bounds, stored_arrays(original))) {
        is_used = less(only_loop->begin, only_loop->end);
      } else {
        continue;
      }
    }
    nest.body = promote(nest.body, array, subscript, is_used, site.names);
    site.remark("a cell of '" + stem_of(name) + "' is kept in a register");
  }
  const Stmt kernel = site.with_body(nest.to_block());
  return {loop_runs ? make(IfThenElse{loop_runs, {kernel}}) : kernel};
}

}  // namespace

Program promote_accumulators(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, promote_in_kernel);
}

}  // namespace heddle
