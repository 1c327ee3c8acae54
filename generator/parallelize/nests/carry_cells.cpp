#include "generator/parallelize/nests/carry_cells.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/row_plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Expr runs(const ForLoop& loop) { return less(loop.begin, loop.end); }

// The C touches the cell only if the loop runs.
Stmt declare_from(const Var& var, const Expr& cell, const ForLoop& loop) {
  return make(Declare{var, simplify(select(runs(loop), cell, constant(var.type, 0)))});
}

void carry_previous_cell(FramedLoop& framed, const Var& array, Names& names) {
  ForLoop& loop = framed.loop;
  const std::vector<Access> accesses = accesses_to(array, accesses_in({make(loop)}));
  const auto write = std::ranges::find_if(accesses, &Access::is_write);
  const auto at = std::ranges::find_if(
      loop.body, [&](const Stmt& it) { return it.as<Store>() && it.as<Store>()->array == array; });
  if (at == loop.body.end() || std::ranges::count_if(accesses, &Access::is_write) != 1) return;
  if (!write->index.uses(loop.counter) || !write->domain.is_static(write->subscript)) return;
  const Expr previous = substitute(write->subscript, {{loop.counter.name, loop.counter - 1}});
  const auto is_loaded_first = [&](const Expr& subscript) {
    return std::any_of(accesses.begin(), write, [&](const Access& it) {
      return !it.is_conditional && it.index == Polynomial(subscript);
    });
  };
  if (!is_loaded_first(previous) || Polynomial(previous) == write->index) return;

  const Store store = *at->as<Store>();
  const Var last = names.derived(array, "last", array.type.element());
  const Expr first = collect_terms(substitute(previous, {{loop.counter.name, loop.begin}}));
  framed.before.push_back(declare_from(last, load(array, {first}), loop));
  const Block before =
      concat({{loop.body.begin(), at}, {make(Assign{last, store.value}, at->location())}});
  Block code = redirect_stream(before, {array, previous}, last);
  // Cells further back move along a line of variables.
  Block shifts;
  Var later = last;
  for (int64_t back = 2;; ++back) {
    const auto at_trip = [&](const Expr& trip) {
      return collect_terms(substitute(write->subscript, {{loop.counter.name, trip - back}}));
    };
    if (!is_loaded_first(at_trip(loop.counter))) break;
    const Var earlier = names.derived(array, "earlier", last.type);
    const Var held = names.derived(array, "held", last.type);
    framed.before.push_back(declare_from(earlier, load(array, {at_trip(loop.begin)}), loop));
    code = redirect_stream(code, {array, at_trip(loop.counter)}, earlier);
    code.insert(code.begin(), make(Declare{held, later}));
    shifts.push_back(make(Assign{earlier, held}));
    later = earlier;
  }
  loop.body = concat({code,
                      shifts,
                      {make(Store{array, store.subscripts, last}, at->location())},
                      {at + 1, loop.body.end()}});
}
}  // namespace

FramedLoop with_special_first_peeled(const Stmt& stmt) {
  FramedLoop framed{.loop = *stmt.as<ForLoop>(), .location = stmt.location()};
  ForLoop& loop = framed.loop;
  bool is_special = false;
  const Block later = rewrite_exprs(loop.body, [&](const Expr& expr) {
    const auto* test = expr.as<Binary>();
    if (!test || test->left != loop.counter || test->right != loop.begin) return expr;
    const bool holds = test->op == BinaryOp::Greater || test->op == BinaryOp::NotEqual;
    if (!holds && test->op != BinaryOp::Equal) return expr;
    is_special = true;
    return constant(bool_type, holds ? 1 : 0);
  });
  if (!is_special) return framed;
  const Block first = substitute(loop.body, {{loop.counter.name, loop.begin}});
  framed.before = {make(IfThenElse{runs(loop), simplify(first)})};
  loop.begin = simplify(loop.begin + 1);
  loop.body = simplify(later);
  return framed;
}

FramedLoop carry_cells(const Stmt& loop, Names& names) {
  FramedLoop framed = with_special_first_peeled(loop);
  for (const auto& [name, array] : stored_arrays(framed.loop.body))
    carry_previous_cell(framed, array, names);
  return framed;
}

VarSet carry_fixed_cells(FramedLoop& framed, const VarSet& scratch, Names& names) {
  ForLoop& loop = framed.loop;
  VarSet carried;
  for (const auto& [name, array] : stored_arrays(loop.body)) {
    const std::vector<Access> accesses = accesses_to(array, accesses_in({make(loop)}));
    const bool is_one_cell = std::ranges::all_of(accesses, [&](const Access& it) {
      return it.index == accesses.front().index && it.domain.is_parameter(it.subscript);
    });
    const bool may_store = std::ranges::any_of(accesses, [&](const Access& it) {
      return it.is_write && (!it.is_conditional || scratch.contains(it.array.name));
    });
    if (!is_one_cell || !may_store) continue;
    const Expr subscript = accesses.front().subscript;
    const Var value = names.derived(array, "value", array.type.element());
    framed.before.push_back(declare_from(value, load(array, {subscript}), loop));
    framed.after.push_back(make(IfThenElse{runs(loop), {make(Store{array, {subscript}, value})}}));
    loop.body = redirect_stream(loop.body, {array, subscript}, value);
    carried.emplace(name, array);
  }
  return carried;
}

}  // namespace heddle
