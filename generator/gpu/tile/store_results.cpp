#include "generator/gpu/tile/store_results.h"

#include <algorithm>
#include <optional>

#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

struct RowStore {
  Var array;
  Expr address, value;
};

// A store along `counter`, to a cell that none of `locals` decides. It may be either of two.
std::optional<RowStore> as_row_store(const Stmt& stmt, const Var& counter, const VarSet& locals) {
  if (const auto* it = stmt.as<IfThenElse>()) {
    if (!evaluate(it->condition) || it->then_body.size() != 1 || it->else_body.size() != 1)
      return {};
    const auto one = as_row_store(it->then_body.front(), counter, locals);
    const auto other = as_row_store(it->else_body.front(), counter, locals);
    if (!one || !other || one->value.type() != other->value.type()) return {};
    return RowStore{
        other->array, select(it->condition, one->address, other->address),
        one->value == other->value ? one->value : select(it->condition, one->value, other->value)};
  }
  const auto* store = stmt.as<Store>();
  if (!store || !store->array.type.is_pointer()) return {};
  const Expr& subscript = store->subscripts.front();
  if (contains_expr<Load>(subscript) || uses_any(subscript, locals) ||
      Polynomial(subscript).slope(counter) != Polynomial(1))
    return {};
  return RowStore{store->array, address(store->array, {subscript}), store->value};
}

// Declares the divisions that get a flattened counter's loops back, for `body` to share.
Block hoist_digits(Block& body, const Var& counter, Names& names) {
  Block digits;
  body = rewrite_exprs(body, [&](const Expr& expr) -> Expr {
    const auto* it = expr.as<Call>();
    if (!it || it->intrinsic != Intrinsic::Digit || !uses(expr, counter)) return expr;
    const auto is_same = [&](const Stmt& known) { return known.as<Declare>()->value == expr; };
    if (const auto known = std::ranges::find_if(digits, is_same); known != digits.end())
      return known->as<Declare>()->var;
    digits.push_back(declare(names.fresh("digit", index_type), expr));
    return digits.back().as<Declare>()->var;
  });
  return digits;
}

Stmt in_vectors(const Slots& columns, const Window& window, const Expr& is_own, Block body,
                KernelSite& site) {
  const RowStore store = *as_row_store(body.back(), window.counter, {});
  const Digit& runs = columns.digits.back();
  const int run = static_cast<int>(*evaluate(columns.digits.front().extent));
  const int width =
      std::min(run, site.context.target.vector_bytes / store.array.type.element_bytes());
  const Var group = site.names.fresh("group", int_type);
  const Var lane = site.names.fresh("e", int_type);
  const Var first = site.names.derived(window.counter, "group", index_type);
  const Var vector =
      site.names.derived(store.array, "vec", vector_of(store.array.type.scalar, run));
  const Var mask = site.names.fresh("stored", unsigned_type);
  const Expr bit = binary(BinaryOp::ShiftLeft, constant(unsigned_type, 1), lane);
  body.back() = make(Store{vector, {lane}, store.value});
  body.push_back(make(Assign{mask, binary(BinaryOp::BitOr, mask, bit)}));
  body = substitute({make(IfThenElse{is_own, body})}, {{columns.slot.name, group * run + lane},
                                                       {window.counter.name, first + Expr(lane)}});
  const Expr to = substitute(store.address, {{window.counter.name, first}});
  return unrolled(
      group, runs.extent,
      {declare(first, window.first + columns.start + group * runs.stride), make(Declare{vector}),
       declare(mask, constant(unsigned_type, 0)), unrolled(lane, int_constant(run), body),
       make(Evaluate{
           call(void_type, Intrinsic::StoreCells, {to, vector, mask}, {int_constant(width)})})});
}

}  // namespace

Stmt store_results(const TileProduct& product, const Windows& windows, const Expr& is_own,
                   Block body, KernelSite& site) {
  const auto counter_of = [&](const Slots& slots) {
    const Window& it = windows.at(slots.axis);
    return declare(it.counter, it.first + slots.coordinate());
  };
  const Slots& rows = product.along(DotSide::Rows);
  const Slots& columns = product.along(DotSide::Columns);
  const Window& across = windows.at(columns.axis);
  const bool has_vectors =
      !body.empty() && as_row_store(body.back(), across.counter, declared_vars(body));
  const Slots& outer = has_vectors ? rows : columns;
  Block code = {counter_of(outer)};
  append(code, hoist_digits(body, windows.at(outer.axis).counter, site.names));
  code.push_back(has_vectors ? in_vectors(columns, across, is_own, body, site)
                             : rows.each({counter_of(rows), make(IfThenElse{is_own, body})}));
  return outer.each(code);
}

}  // namespace heddle
