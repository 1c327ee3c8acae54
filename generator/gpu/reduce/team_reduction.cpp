#include "generator/gpu/reduce/team_reduction.h"

#include <array>
#include <limits>
#include <string>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/tile/builders.h"

namespace heddle {
namespace {

using namespace ir;

// In the order of ReduceOp.
constexpr std::array helpers = {"team_sum",      "team_product", "team_normal_product",
                                "team_and",      "team_or",      "team_xor",
                                "team_fmin",     "team_fmax",    "first_greatest",
                                "last_greatest", "first_least",  "last_least",
                                "team_max"};

std::string helper_for(ReduceOp op) {
  return std::string("heddle::") + helpers.at(static_cast<size_t>(op));
}

// Before every iteration. Ranks of 32 bits count from zero.
Expr no_rank(const Type& type) {
  return constant(type, type == int_type ? -1 : std::numeric_limits<int64_t>::min());
}

}  // namespace

TeamReduction::TeamReduction(Reduce reduce, const Type& rank_type, Names& names)
    : reduce_(std::move(reduce)) {
  const Var& key = *reduce_.cells.front().as<Var>();
  if (!is_contest(reduce_.op)) {
    own_ = names.derived(key, "own", reduce_.values.front().type());
  } else if (reduce_.op == ReduceOp::Last || reduce_.cells.size() > 1 || key.type.is_float()) {
    own_ = names.derived(key, "rank", rank_type);
  }
}

Block TeamReduction::start() const {
  if (!own_) return {};
  return {declare(
      *own_, is_contest(reduce_.op) ? no_rank(own_->type) : identity_of(reduce_.op, own_->type))};
}

Block TeamReduction::update_in(const Block& block, const Expr& rank, bool is_in_order) const {
  return rewrite_reduces(block, reduce_,
                         [&](const Reduce& it) { return update(it, rank, is_in_order); });
}

Block TeamReduction::update(const Reduce& update, const Expr& rank, bool is_in_order) const {
  if (!own_) return in_sequence(update);
  if (!is_contest(update.op)) return in_sequence(Reduce{update.op, {*own_}, update.values});
  Reduce ranked = update;
  ranked.cells.emplace_back(*own_);
  ranked.values.push_back(rank);
  if (is_in_order) return in_sequence(ranked);

  const BinaryOp by_rank = last_wins_ties(update.op) ? BinaryOp::GreaterEqual : BinaryOp::Less;
  const Expr wins = outranks(update.op, update.values.front(), update.cells.front(),
                             binary(by_rank, rank, *own_));
  return {make(IfThenElse{wins, write_cells(ranked)})};
}

Block TeamReduction::combine(Names& names) const {
  const Expr& key = reduce_.cells.front();
  if (!own_) {
    const std::string helper = seeks_greatest(reduce_.op) ? "heddle::team_max" : "heddle::team_min";
    return {write_cell(key, call(key.type(), helper, {key}))};
  }
  if (is_contest(reduce_.op)) return elect(names);
  return in_sequence(
      Reduce{reduce_.op, {key}, {call(own_->type, helper_for(reduce_.op), {*own_})}});
}

Block TeamReduction::elect(Names& names) const {
  const Var& key = *reduce_.cells.front().as<Var>();
  const Var& rank = *own_;
  const std::string helper = helper_for(reduce_.op);
  const bool has_key = reduce_.op != ReduceOp::Last;
  const Var leader = names.derived(key, "leader", has_key ? record_named("auto") : rank.type);
  Block code = {declare(leader, has_key ? call(leader.type, helper, {key, rank})
                                        : call(leader.type, helper, {rank}))};
  if (has_key) code.push_back(make(Assign{key, field(key.type, leader, "key")}));
  const Expr leads =
      binary(BinaryOp::Equal, rank, has_key ? field(rank.type, leader, "rank") : Expr(leader));
  for (size_t at = has_key ? 1 : 0; at < reduce_.cells.size(); ++at) {
    const Expr& cell = reduce_.cells[at];
    code.push_back(write_cell(cell, call(cell.type(), "heddle::from_leader", {leads, cell})));
  }
  return code;
}

}  // namespace heddle
