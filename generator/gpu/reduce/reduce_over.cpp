#include "generator/gpu/reduce/reduce_over.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/reductions/partial.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// In the order of ReduceOp, from its first selection.
constexpr std::array elections = {Intrinsic::ElectFirstGreatest, Intrinsic::ElectLastGreatest,
                                  Intrinsic::ElectFirstLeast, Intrinsic::ElectLastLeast};

// Whether every thread may start from the result's value, since to take that in again does nothing.
bool may_start_from(const Reduce& reduce, const Block& earlier) {
  const Expr& cell = reduce.cells.front();
  if (is_selection(reduce.op)) return true;
  if (cell.type() != reduce.values.front().type()) return false;
  if (reduce.op == ReduceOp::BitAnd || reduce.op == ReduceOp::BitOr) return true;
  const Expr start = constant_in(cell, earlier);
  return start == identity_of(reduce.op, cell.type()) ||
         (reduce.op == ReduceOp::Add && start == constant(cell.type(), 0));
}

void combine_values(const Group& group, const Reduce& reduce, const Block& earlier, Names& names,
                    SharedLoop& loop) {
  const Var& result = *reduce.cells.front().as<Var>();
  const auto across = [&](const Var& own) {
    return group.across(own, combiner_for(reduce.op),
                        is_selection(reduce.op) ? own : identity_of(reduce.op, own.type));
  };
  if (is_selection(reduce.op)) {
    loop.body = rewrite_reduces(loop.body, reduce, [&](const Reduce& it) -> Block {
      const Expr& key = it.values.front();
      return {make(Assign{result, select(beats(it.op, key, result, false), key, result)})};
    });
  }
  if (may_start_from(reduce, earlier))
    return loop.after.push_back(make(Assign{result, across(result)}));
  const Partial partial(reduce, names, "own");
  append(loop.before, partial.start());
  loop.body = partial.redirect(loop.body);
  append(loop.after, in_sequence(partial.take_in({across(partial.vars().front())})));
}

// The sum starts from zero, as join_exponentials() leaves it.
void combine_scaled(const Group& group, const Reduce& reduce, Names& names, SharedLoop& loop) {
  const Var& sum = *reduce.cells.front().as<Var>();
  const Var& shift = *reduce.cells.back().as<Var>();
  const Var own = names.derived(shift, "own", shift.type);
  const Expr total =
      group.across(sum, combiner_for(ReduceOp::Add), identity_of(ReduceOp::Add, sum.type));
  append(loop.after, {declare(own, shift),
                      make(Assign{shift, group.across(own, combiner_for(ReduceOp::FloatMax), own)}),
                      make(Assign{sum, sum * call(sum.type, Intrinsic::Exp, {own - Expr(shift)})}),
                      make(Assign{sum, total})});
}

// Each thread notes the rank of its winner, which settles ties between threads.
void elect_leader(const Group& group, const Reduce& reduce, Names& names, SharedLoop& loop) {
  const Var& key = *reduce.cells.front().as<Var>();
  const Var rank = names.derived(key, "rank", group.rank.type());
  // Before every iteration. Ranks of 32 bits count from zero.
  loop.before.push_back(declare(
      rank, constant(rank.type, rank.type == int_type ? -1 : std::numeric_limits<int64_t>::min())));
  loop.body = rewrite_reduces(loop.body, reduce, [&](Reduce it) -> Block {
    const BinaryOp by_rank = last_wins_ties(it.op) ? BinaryOp::GreaterEqual : BinaryOp::Less;
    const Expr wins = outranks(it.op, it.values.front(), key, binary(by_rank, group.rank, rank));
    it.cells.emplace_back(rank);
    it.values.push_back(group.rank);
    return group.is_in_order ? in_sequence(it) : Block{make(IfThenElse{wins, write_cells(it)})};
  });

  const bool has_key = reduce.op != ReduceOp::Last;
  const Var leader = names.derived(key, "leader", has_key ? records::deduced : rank.type);
  if (has_key) {
    const int number = static_cast<int>(reduce.op) - static_cast<int>(ReduceOp::FirstGreatest);
    append(loop.after, {declare(leader, call(leader.type, elections.at(number), {key, rank})),
                        make(Assign{key, field(key.type, leader, "key")})});
  } else {
    loop.after.push_back(declare(leader, group.across(rank, combiner_for(reduce.op), rank)));
  }
  const Expr leads =
      binary(BinaryOp::Equal, rank, has_key ? field(rank.type, leader, "rank") : Expr(leader));
  for (size_t at = has_key ? 1 : 0; at < reduce.cells.size(); ++at) {
    const Expr& cell = reduce.cells[at];
    loop.after.push_back(write_cell(cell, call(cell.type(), Intrinsic::FromLeader, {leads, cell})));
  }
}

}  // namespace

SharedLoop reduce_over(const Group& group, const Block& body, const Block& earlier, Names& names) {
  SharedLoop loop{.body = body};
  for (const Reduce& reduce : results_of(body)) {
    if (ties_matter(reduce)) {
      elect_leader(group, reduce, names, loop);
    } else if (is_scaled_sum(reduce)) {
      combine_scaled(group, reduce, names, loop);
    } else {
      combine_values(group, reduce, earlier, names, loop);
    }
  }
  const std::vector<Reduce> running = running_values_of(body);
  loop.body =
      rewrite_stmts(with_binding(loop.body, Binding::Team, Binding::Serial), [&](const Stmt& stmt) {
        const auto* it = stmt.as<Reduce>();
        return it && std::ranges::count(running, it->cells, &Reduce::cells) == 0 ? in_sequence(*it)
                                                                                 : Block{stmt};
      });
  return loop;
}

}  // namespace heddle
