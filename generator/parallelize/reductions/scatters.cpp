#include "generator/parallelize/reductions/scatters.h"

#include <algorithm>

#include "generator/analysis/reduce_ops.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

std::optional<ScatterAdd> as_scatter_add(const Stmt& stmt) {
  const Call* it = stmt.as<Evaluate>() ? stmt.as<Evaluate>()->call.as<Call>() : nullptr;
  if (!it || (it->intrinsic != Intrinsic::AtomicAdd && it->intrinsic != Intrinsic::AtomicAddFloat))
    return {};
  const Address& cell = *it->arguments.front().as<Address>();
  return ScatterAdd{cell.array, cell.subscripts.front(), it->arguments.back()};
}

Stmt atomic_add(const Expr& cell, const Expr& amount, const SourceLocation& location) {
  const auto helper =
      cell.type().scalar == Scalar::F32 ? Intrinsic::AtomicAddFloat : Intrinsic::AtomicAdd;
  return make(Evaluate{call(void_type, helper, {cell, amount})}, location);
}

Stmt without_atomic(const ScatterAdd& add, const SourceLocation& location) {
  const Expr cell = load(add.array, {add.subscript});
  const Type type = regrouping_type(cell.type());
  const Expr sum = cast(type, cell) + cast(type, add.amount);
  return make(Store{add.array, {add.subscript}, cast(cell.type(), sum)}, location);
}

Block on_one_thread(const Block& body) {
  const Block serial = with_binding(in_sequence(body), Binding::Parallel, Binding::Serial);
  return rewrite_stmts(serial, [](const Stmt& stmt) -> Block {
    const auto add = as_scatter_add(stmt);
    return {add ? without_atomic(*add, stmt.location()) : stmt};
  });
}

std::map<std::string, Scatter> scatters_in(const Block& body) {
  const VarSet assigned = assigned_vars(body);
  Ranges known;
  std::map<std::string, Scatter> scatters;
  visit_stmts(body, [&](const Stmt& stmt) {
    if (const auto add = as_scatter_add(stmt)) {
      const Range own = known.of(add->subscript);
      Range& all = scatters.try_emplace(add->array.name, add->array, own).first->second.reach;
      all = {std::min(all.low, own.low), std::max(all.high, own.high)};
    } else if (const auto* loop = stmt.as<ForLoop>()) {
      known.assume(loop->counter, {known.of(loop->begin).low, known.of(loop->end).high - 1});
    } else if (const auto* it = stmt.as<Declare>(); it && it->var.type.is_integer()) {
      const bool is_fixed = it->value && !assigned.contains(it->var.name);
      known.assume(it->var, is_fixed ? known.of(it->value) : range_of(it->var.type));
    }
  });
  return scatters;
}

}  // namespace heddle
