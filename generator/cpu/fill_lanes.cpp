#include "generator/cpu/fill_lanes.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/schedule/mark_sweeps.h"
#include "generator/schedule/plain_reductions.h"
#include "generator/schedule/same_pointers.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Four vectors of partial results hide the latency of an addition.
constexpr int vectors_in_flight = 4;
constexpr int fewest_lanes = 8;
constexpr int most_lanes = 32;

// Compilers regroup integers by themselves, but keep no position beside a maximum.
bool needs_lanes(const Reduce& reduce) {
  return reduce.op != ReduceOp::Last &&
         (reduce.values.front().type().is_float() || reduce.cells.size() > 1);
}

// Whether evaluating it can do no harm where the C does not.
bool is_plain(const Expr& value) {
  if (const auto* it = value.as<Cast>())
    return !it->operand.type().is_float() && is_plain(it->operand);
  return operands_of(value).empty();
}

// The partial results of one reduction.
class Lanes {
 public:
  Lanes(const Reduce& reduce, Expr count, Var lane, Names& names)
      : reduce_(reduce), count_(std::move(count)), lane_(std::move(lane)), names_(names) {
    for (size_t at = 0; at < reduce.cells.size(); ++at) {
      arrays_.push_back(names.derived(*reduce.cells[at].as<Var>(), "lanes",
                                      array_of(reduce.values[at].type().scalar, 1)));
    }
    if (is_contest(reduce.op))
      arrays_.push_back(
          names.derived(*reduce.cells[0].as<Var>(), "places", array_of(Scalar::I64, 1)));
  }

  Block start() const {
    Block code;
    Block clear;
    for (const Var& array : arrays_) {
      const Type type = array.type.element();
      code.push_back(make(Allocate{array, {count_}}));
      clear.push_back(make(
          Store{array,
                {lane_},
                array == arrays_.front() ? identity_of(reduce_.op, type) : constant(type, 0)}));
    }
    code.push_back(loop_over(lane_, index_constant(0), count_, clear, Binding::Team));
    return code;
  }

  // `place` is positive, and grows with the iterations.
  Block update(Reduce reduce, const Expr& place) const {
    reduce.cells.clear();
    for (const Var& array : arrays_) reduce.cells.push_back(address(array, {lane_}));
    if (!is_contest(reduce.op)) return in_sequence(reduce);
    reduce.values.push_back(place);
    const Expr key = reduce.values.front();
    const auto may_select = [&](const Expr& it) {
      return it == key || it == place || is_plain(it);
    };
    if (reduce.op == ReduceOp::Last || !std::ranges::all_of(reduce.values, may_select))
      return in_sequence(reduce);

    const Var wins = names_.fresh("wins", bool_type);
    const Var value = names_.fresh("value", key.type());
    Block code = {
        make(Declare{value, key}),
        make(Declare{wins, beats(reduce.op, value, cell(0, lane_), last_wins_ties(reduce.op))})};
    for (size_t at = 0; at < arrays_.size(); ++at) {
      const Expr own = reduce.values[at] == key ? value : reduce.values[at];
      code.push_back(write_cell(reduce.cells[at], select(wins, own, cell(at, lane_))));
    }
    return code;
  }

  Block take_in() const {
    if (is_contest(reduce_.op)) return take_in_winner();
    if (reduce_.op != ReduceOp::Add)
      return {loop_over(lane_, index_constant(0), count_, take_in_lane(lane_))};
    const Expr sum = call(arrays_[0].type.element(), "heddle::sum_of", {arrays_[0]});
    return in_sequence(Reduce{reduce_.op, reduce_.cells, {sum}});
  }

 private:
  Expr cell(size_t array, const Expr& lane) const { return load(arrays_[array], {lane}); }
  Expr place(const Expr& lane) const { return cell(arrays_.size() - 1, lane); }
  Expr has_winner(const Expr& lane) const {
    return binary(BinaryOp::NotEqual, place(lane), index_constant(0));
  }

  Block take_in_lane(const Expr& lane) const {
    Reduce reduce{reduce_.op, reduce_.cells};
    for (size_t at = 0; at < reduce.cells.size(); ++at) reduce.values.push_back(cell(at, lane));
    return in_sequence(reduce);
  }

  // A lane without a winner holds the value that beats no other, and the place before all.
  Block take_in_winner() const {
    const Var best = names_.fresh("best_lane", int_type);
    Expr is_better = last_wins_ties(reduce_.op) ? less(place(best), place(lane_))
                                                : less(place(lane_), place(best));
    if (reduce_.op != ReduceOp::Last) {
      const Expr ties = compare(BinaryOp::Equal, cell(0, lane_), cell(0, best));
      is_better = binary(BinaryOp::Or, beats(reduce_.op, cell(0, lane_), cell(0, best), false),
                         all_of({ties, is_better}));
    }
    return {make(Declare{best, constant(int_type, 0)}),
            loop_over(lane_, constant(int_type, 1), count_,
                      {make(IfThenElse{is_better, {make(Assign{best, lane_})}})}),
            make(IfThenElse{has_winner(best), take_in_lane(best)})};
  }

  Reduce reduce_;
  Expr count_;
  Var lane_;
  Names& names_;
  std::vector<Var> arrays_;  // One for each cell and, in a contest, one for the places.
};

Block with_short_loops_unrolled(const Block& body) {
  return rewrite_stmts(in_sequence(body), [](const Stmt& stmt) -> Block {
    if (!stmt.as<ForLoop>()) return {stmt};
    ForLoop loop = *stmt.as<ForLoop>();
    loop.binding = Binding::Unrolled;
    return {make(loop, stmt.location())};
  });
}

class LaneFiller {
 public:
  explicit LaneFiller(KernelSite& site) : site_(site) {}

  Block fill(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) append(code, fill(stmt));
    return code;
  }

 private:
  Block fill(const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (const auto* reduce = stmt.as<Reduce>()) return in_sequence(*reduce);
    if (loop && loop->binding == Binding::Team) return {stmt};
    if (loop && !is_short_loop(stmt) && !holds_long_loop(loop->body)) return innermost(stmt);
    StmtNode node = map_bodies(stmt, [&](const Block& body) { return fill(body); }).node();
    auto* outer = std::get_if<ForLoop>(&node.kind);
    if (outer && outer->binding == Binding::Parallel) outer->binding = Binding::Serial;
    return {Stmt(std::move(node))};
  }

  Block innermost(const Stmt& stmt) {
    if (stmt.as<ForLoop>()->binding == Binding::Parallel) return vectorized(stmt, true);
    // A dot's own serial loops are as they should be.
    if (site_.kernel.root == RootOperation::Dot) return {stmt};
    const Stmt sweep = mark_sweeps({stmt}, site_.context.strict_fp, site_.names).front();
    if (!as_sweep(sweep)) return in_sequence({stmt});
    const bool is_independent = stays_parallel_in_place(sweep);
    if (std::ranges::none_of(reductions_out_of({sweep}), restarts_at_nan, &Reduce::op))
      return vectorized(sweep, is_independent);

    const auto plain =
        writes_memory({sweep}) ? std::nullopt : with_plain_reductions({sweep}, site_.names);
    if (!plain) return in_sequence({stmt});
    Block code;
    for (const Stmt& part : *plain)
      append(code, as_sweep(part) ? vectorized(part, true) : Block{part});
    return code;
  }

  // The guard lets two arrays be one where the parallel loops allow it, and this was not of them.
  bool stays_parallel_in_place(const Stmt& sweep) const {
    if (!writes_memory({sweep})) return true;
    return std::ranges::all_of(site_.kernel.in_place, [&](const Expr& in_place) {
      const Block same = as_if(in_place, {sweep});
      const LoopVerdict verdict = judge_loop(same, same.front());
      return verdict.is_parallel() && verdict.assumptions.empty() &&
             !reads_after_storing(sweep, in_place);
    });
  }

  // A compiler that is told of no dependence may move a load above a store under another name.
  static bool reads_after_storing(const Stmt& sweep, const Expr& in_place) {
    bool has_stored = false;
    for (const Access& access : accesses_in({sweep})) {
      if (has_stored && access.array == input_of(in_place)) return true;
      has_stored |= access.is_write && access.array == output_of(in_place);
    }
    return false;
  }

  Block vectorized(const Stmt& stmt, bool is_independent) {
    ForLoop loop = *stmt.as<ForLoop>();
    const std::vector<Reduce> reductions = reductions_out_of({stmt});
    bool has_call = false;
    visit_exprs(loop.body, [&](const Expr& it) { has_call |= is_library_call(it); });
    // A local array is one piece of memory for all iterations.
    const bool can_vectorize = is_independent && !has_call && !contains_stmt<Allocate>(loop.body);
    const bool wants_lanes = std::ranges::any_of(reductions, needs_lanes);
    if (can_vectorize && wants_lanes &&
        evaluate(trip_count(loop)).value_or(most_lanes) >= lanes_for(reductions))
      return in_lanes(loop, reductions, stmt.location());

    // Clang would take the mark as leave to regroup floats.
    loop.binding = can_vectorize && !wants_lanes ? Binding::Parallel : Binding::Serial;
    loop.body = with_short_loops_unrolled(loop.body);
    Block code;
    // GCC drops the mark of a loop whose test branches.
    if (loop.binding == Binding::Parallel && has_branch(loop.end)) {
      const Var end = site_.names.derived(loop.counter, "end", loop.counter.type);
      code.push_back(make(Declare{end, std::exchange(loop.end, end)}, stmt.location()));
    }
    code.push_back(make(loop, stmt.location()));
    return code;
  }

  static bool has_branch(const Expr& bound) {
    bool found = false;
    visit_exprs(bound, [&](const Expr& node) {
      const auto* it = node.as<Binary>();
      found |= node.as<Select>() || node.as<Load>() || (it && it->op > BinaryOp::Mul) ||
               (node.as<Call>() && node.type().is_value());
    });
    return found;
  }

  int lanes_for(const std::vector<Reduce>& reductions) const {
    int bytes = 0;
    for (const Reduce& reduce : reductions) {
      for (const Expr& value : reduce.values) bytes += value.type().element_bytes();
      if (is_contest(reduce.op)) bytes += index_type.element_bytes();
    }
    const unsigned room = vectors_in_flight * site_.context.target.vector_bytes;
    return std::clamp(static_cast<int>(std::bit_ceil(room / bytes)), fewest_lanes, most_lanes);
  }

  Block in_lanes(const ForLoop& loop, const std::vector<Reduce>& reductions,
                 const SourceLocation& location) {
    Names& names = site_.names;
    const Expr count = named_constant("lanes", lanes_for(reductions));
    const Var lane = names.fresh("lane", int_type);
    const Var first = names.derived(loop.counter, "first", index_type);
    const Var rest = names.derived(loop.counter, "rest", index_type);

    Block blocks;
    Block take_in;
    Block step = loop.body;
    for (const Reduce& reduce : reductions) {
      const Lanes lanes(reduce, count, lane, names);
      append(blocks, lanes.start());
      step = rewrite_reduces(step, reduce, [&](const Reduce& it) {
        return lanes.update(it, loop.counter - loop.begin + 1);
      });
      append(take_in, lanes.take_in());
    }
    step = with_short_loops_unrolled(step);
    step.insert(step.begin(), make(Declare{loop.counter, first + lane}));
    blocks.push_back(make(ForLoop{first,
                                  loop.begin,
                                  rest,
                                  {loop_over(lane, index_constant(0), count, step, Binding::Team)},
                                  Binding::Serial,
                                  cast(index_type, count)}));
    append(blocks, take_in);
    site_.remark("loop '" + stem_of(loop.counter.name) + "' keeps lanes of partial results");
    return {make(Comment{"Whole blocks, with a partial result in each lane, and then the rest."}),
            make(Declare{rest, loop.end - trip_count(loop) % count}, location),
            make(IfThenElse{less(loop.begin, rest), blocks}, location),
            make(ForLoop{loop.counter, rest, loop.end, in_sequence(loop.body)}, location)};
  }

  KernelSite& site_;
};

}  // namespace

Program fill_lanes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    // No guard keeps the arrays of a kernel without a root apart.
    if (site.kernel.root == RootOperation::None) return site.unchanged();
    return {site.with_body(LaneFiller(site).fill(site.kernel.body))};
  });
}

}  // namespace heddle
