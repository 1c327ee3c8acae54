#include "generator/parallelize/reductions/partial.h"

#include <array>
#include <limits>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/normalize/invariance.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// The flags of a reduction that restarts at a NaN.
const Expr has_run = constant({Scalar::U32}, 1);
const Expr has_met_nan = constant({Scalar::U32}, 3);

}  // namespace

Partial::Partial(Reduce reduce, Names& names, const char* suffix) : reduce_(std::move(reduce)) {
  const Var& holder = holder_of(reduce_.cells.front());
  for (size_t at = 0; at < reduce_.cells.size(); ++at)
    vars_.push_back(names.derived(holder_of(reduce_.cells[at]), suffix, reduce_.values[at].type()));
  if (restarts_at_nan(reduce_.op)) {
    vars_.push_back(names.derived(holder, "flag", unsigned_type));
  } else if (reduce_.op == ReduceOp::Last ||
             (vars_.size() > 1 && is_selection(reduce_.op) && last_wins_ties(reduce_.op))) {
    vars_.push_back(names.derived(holder, "found", bool_type));
  }
}

Block Partial::start() const {
  Block declarations;
  for (const Var& var : vars_) {
    const Expr value = var == vars_.front()     ? identity_of(without_restart(reduce_.op), var.type)
                       : is_scaled_sum(reduce_) ? lowest_shift(var.type)
                                                : constant(var.type, 0);
    declarations.push_back(make(Declare{var, value}));
  }
  return declarations;
}

Block Partial::redirect(const Block& block, std::optional<ReduceOp> op) const {
  return rewrite_reduces(block, reduce_, [&](const Reduce& update) -> Block {
    const Expr& key = update.values.front();
    if (restarts_at_nan(update.op)) {
      const Expr flag = select(binary(BinaryOp::NotEqual, key, key), has_met_nan, has_run);
      return {make(Reduce{update.op, {vars_.front()}, {key}}),
              make(Reduce{ReduceOp::BitOr, {vars_.back()}, {flag}})};
    }
    Reduce own{op.value_or(update.op), {vars_.begin(), vars_.end()}, update.values};
    if (update.cells.front().as<Var>()) own.order = update.order;
    if (has_flags()) own.values.push_back(constant(bool_type, 1));
    return {make(own)};
  });
}

Block Partial::around(const Block& block, std::optional<ReduceOp> op) const {
  return concat({start(), redirect(block, op)});
}

Block Partial::take_in(const std::vector<Expr>& values) const {
  Reduce update{reduce_.op, reduce_.cells, values, reduce_.order};
  update.values.resize(reduce_.cells.size());
  if (restarts_at_nan(update.op)) {
    const Expr nan =
        float_constant(values.front().type(), std::numeric_limits<double>::quiet_NaN());
    return {
        make(IfThenElse{binary(BinaryOp::Equal, values.back(), has_met_nan),
                        {make(Reduce{update.op, update.cells, {nan}})}}),
        make(IfThenElse{binary(BinaryOp::GreaterEqual, values.back(), has_run), {make(update)}})};
  }
  if (has_flags()) return {make(IfThenElse{values.back(), {make(update)}})};
  if (reduce_.cells.front().as<Var>()) return {make(update)};
  return {make(IfThenElse{differs_from_identity(reduce_.op, values.front()), {make(update)}})};
}

Block Partial::take_in() const { return take_in({vars_.begin(), vars_.end()}); }

Expr combiner_for(ReduceOp op) {
  constexpr std::array in_order_of_ops = {
      Intrinsic::Sum,          Intrinsic::Product,       Intrinsic::ProductOfNormals,
      Intrinsic::BitAnd,       Intrinsic::BitOr,         Intrinsic::BitXor,
      Intrinsic::FloatLeast,   Intrinsic::FloatGreatest, Intrinsic::Greatest,
      Intrinsic::LastGreatest, Intrinsic::Least,         Intrinsic::LastLeast,
      Intrinsic::Greatest};
  return call(records::deduced, in_order_of_ops.at(static_cast<size_t>(op)), {});
}

Expr value_in(const Expr& cell, const Block& earlier) {
  const Var* var = cell.as<Var>();
  for (auto at = earlier.end(); var && at != earlier.begin();) {
    if (!computed_vars({*--at}).contains(var->name)) continue;
    const auto it = as_definition(*at);
    if (!it || !it->value || !Changes({at, earlier.end()}, true).spare(it->value)) return {};
    const Expr source = it->value.as<Var>() ? value_in(it->value, earlier) : Expr();
    return source ? source : simplify(it->value);
  }
  return cell;
}

Expr constant_in(const Expr& cell, const Block& earlier) {
  const Expr value = value_in(cell, earlier);
  return value.as<FloatConst>() || value.as<IntConst>() ? value : Expr();
}

}  // namespace heddle
