#include "generator/gpu/reduce/accumulator.h"

#include <limits>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/tile/builders.h"

namespace heddle {
namespace {

using namespace ir;

Expr no_rank() { return constant(index_type, std::numeric_limits<int64_t>::min()); }

// Where order matters the rank is no_rank(), 0 once an iteration has run, or this.
Expr held_nan() { return constant(index_type, 1); }

Expr either(const Expr& a, const Expr& b) { return binary(BinaryOp::Or, a, b); }

}  // namespace

Accumulator::Accumulator(Reduce reduce, Names& names) : reduce_(std::move(reduce)) {
  for (size_t at = 0; at < reduce_.cells.size(); ++at) {
    state_.push_back(
        names.derived(reduce_.cells[at].as<Address>()->array, "part", reduce_.values[at].type()));
  }
  if (reduce_.order)
    state_.push_back(names.derived(reduce_.cells.front().as<Address>()->array, "rank", index_type));
  if (!regroups_floats(reduce_)) return;
  wide_.emplace(reduce_, names);
  reduce_.op = telling_op(reduce_.op);
  for (const Reduce& it : wide_->updates(state_.front()))
    state_.push_back(*it.cells.front().as<Var>());
}

Expr Accumulator::has_winner() const {
  return binary(BinaryOp::NotEqual, state_.back(), no_rank());
}

Block Accumulator::take_if(const Expr& is_candidate, const std::vector<Expr>& values) const {
  const BinaryOp by_rank = last_wins_ties(reduce_.op) ? BinaryOp::GreaterEqual : BinaryOp::Less;
  Expr wins = binary(by_rank, values.back(), state_.back());
  if (reduce_.op != ReduceOp::Last) {
    const Expr ties = compare(BinaryOp::Equal, values.front(), state_.front());
    wins = either(either(binary(BinaryOp::Equal, state_.back(), no_rank()),
                         beats(reduce_.op, values.front(), state_.front(), false)),
                  all_of({ties, wins}));
  }
  Block take;
  for (size_t at = 0; at < state_.size(); ++at)
    take.push_back(make(Assign{state_[at], values[at]}));
  return {make(IfThenElse{all_of({is_candidate, wins}), take})};
}

bool Accumulator::needs_order() const { return restarts_at_nan(reduce_.op); }

// A run of iterations that held a NaN ends the same whatever came before it.
Block Accumulator::append_run(const Expr& value, const Expr& history) const {
  const Var& held = state_.front();
  const Var& own = state_.back();
  const Expr follows = all_of({has_winner(), binary(BinaryOp::NotEqual, history, held_nan()),
                               keeps(reduce_.op, held, value)});
  return {make(IfThenElse{unary(UnaryOp::Not, follows), {make(Assign{held, value})}}),
          make(Assign{own, maximum(own, history)})};
}

Block Accumulator::start() const {
  Block declarations = wide_ ? wide_->start() : Block{};
  if (!reduce_.order) {
    declarations.push_back(declare(state_.front(), identity_of(reduce_.op, state_.front().type)));
    return declarations;
  }
  for (const Var& var : state_) {
    declarations.push_back(declare(var, var == state_.back() ? no_rank() : constant(var.type, 0)));
  }
  return declarations;
}

Block Accumulator::add(const Reduce& update) const {
  std::vector<Expr> values = update.values;
  if (wide_) {
    for (const Reduce& it : wide_->updates(update.values.front()))
      values.push_back(it.values.front());
  }
  if (!reduce_.order) return merge(values);
  if (needs_order()) {
    const Expr& value = update.values.front();
    return append_run(value, cast(index_type, binary(BinaryOp::NotEqual, value, value)));
  }
  values.push_back(update.order);
  // A NaN wins no comparison in the C, so it may not become the value to beat.
  const bool may_be_nan = reduce_.op != ReduceOp::Last && values.front().type().is_float();
  return take_if(
      may_be_nan ? binary(BinaryOp::Equal, values.front(), values.front()) : constant(bool_type, 1),
      values);
}

Block Accumulator::merge(const std::vector<Expr>& other) const {
  if (reduce_.order) {
    const Expr has_run = binary(BinaryOp::NotEqual, other.back(), no_rank());
    if (!needs_order()) return take_if(has_run, other);
    return {make(IfThenElse{has_run, append_run(other.front(), other.back())})};
  }
  Block merges = in_sequence(Reduce{reduce_.op, {state_.front()}, {other.front()}});
  if (!wide_) return merges;
  auto value = other.begin();
  for (const Reduce& it : wide_->updates(state_.front()))
    append(merges, in_sequence(Reduce{it.op, it.cells, {*++value}}));
  return merges;
}

Block Accumulator::finish() const {
  const Expr old = read_cell(reduce_.cells.front());
  const Var& total = state_.front();
  if (reduce_.order) {
    const Block stores = write_cells({reduce_.op, reduce_.cells, {state_.begin(), state_.end()}});
    Expr wins = constant(bool_type, 1);
    if (needs_order()) {
      wins = either(binary(BinaryOp::Equal, state_.back(), held_nan()),
                    unary(UnaryOp::Not, keeps(reduce_.op, old, total)));
    } else if (reduce_.op != ReduceOp::Last) {
      wins = beats(reduce_.op, total, old, last_wins_ties(reduce_.op));
    }
    return {make(IfThenElse{all_of({has_winner(), wins}), stores})};
  }

  const ReduceOp op = reduce_.op == ReduceOp::MultiplyNormals ? ReduceOp::Multiply : reduce_.op;
  const Stmt plainly = make(IfThenElse{differs_from_identity(op, total),
                                       in_sequence(Reduce{op, reduce_.cells, {total}})});
  if (!wide_) return {plainly};
  return {make(IfThenElse{stayed_in_range(op, total),
                          {plainly},
                          {write_cell(reduce_.cells.front(), wide_->result(old))}})};
}

}  // namespace heddle
