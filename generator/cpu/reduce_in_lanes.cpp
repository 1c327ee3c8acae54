#include "generator/cpu/reduce_in_lanes.h"

#include <algorithm>
#include <bit>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Whether evaluating it can do no harm where the C does not.
bool is_plain(const Expr& value) {
  const auto* it = value.as<Cast>();
  return it ? !it->operand.type().is_float() && !it->operand.type().is_half() &&
                  is_plain(it->operand)
            : operands_of(value).empty();
}

// Whether it matters which of several iterations with one value wins, beyond the sign of a zero.
bool needs_places(const Stmt& loop, const Reduce& reduce) {
  if (!is_selection(reduce.op)) return false;
  bool needs = reduce.op == ReduceOp::Last || writes_memory({loop});
  for (const Reduce& it : stmts_in<Reduce>({loop})) {
    for (size_t at = 1; it.cells == reduce.cells && at < it.values.size(); ++at)
      needs |= !it.values[at].as<IntConst>() || it.values[at] != reduce.values[at];
  }
  return needs;
}

// The helper that combines two partial results, if there is one.
Expr combiner_of(ReduceOp op, const Type& type) {
  if (is_selection(op))
    return call(void_type, seeks_greatest(op) ? Intrinsic::MaxOf : Intrinsic::MinOf, {}, {},
                {type, type});
  if (op == ReduceOp::FloatMin) return call(void_type, Intrinsic::FminOf, {}, {}, {type});
  if (op == ReduceOp::FloatMax) return call(void_type, Intrinsic::FmaxOf, {}, {}, {type});
  return op == ReduceOp::Add ? call(void_type, Intrinsic::PlusOf, {}, {}, {type}) : Expr();
}

// The partial results of one reduction.
class Lanes {
 public:
  Lanes(const Reduce& reduce, bool has_places, Names& names)
      : reduce_(reduce), has_places_(has_places), names_(names) {
    const auto add = [&](const Expr& cell, const char* suffix, const Type& type) {
      arrays_.push_back(names.derived(*cell.as<Var>(), suffix, array_of(type.scalar, 1)));
    };
    for (size_t at = 0; at < (has_places ? reduce.cells.size() : 1); ++at)
      add(reduce.cells[at], "lanes", reduce.values[at].type());
    if (has_places) add(reduce.cells.front(), "places", index_type);
  }

  const Reduce& reduce() const { return reduce_; }
  bool has_places() const { return has_places_; }

  int bytes() const {
    int sum = 0;
    for (const Var& array : arrays_) sum += array.type.element_bytes();
    return sum;
  }

  Block start(const ForLoop& each_lane) const {
    Block code;
    ForLoop clear = each_lane;
    for (const Var& array : arrays_) {
      const Type type = array.type.element();
      const Expr value =
          array == arrays_.front() ? identity_of(reduce_.op, type) : constant(type, 0);
      code.push_back(make(Allocate{array, {each_lane.end}}));
      clear.body.push_back(make(Store{array, {each_lane.counter}, value}));
    }
    code.push_back(make(clear));
    return code;
  }

  // `place` is positive, and grows with the iterations.
  Block update(Reduce reduce, const Var& lane, const Expr& place) const {
    reduce.cells.clear();
    for (const Var& array : arrays_) reduce.cells.push_back(address(array, {lane}));
    reduce.values.push_back(place);
    reduce.values.resize(arrays_.size());
    const Expr key = reduce.values.front();
    const auto may_select = [&](const Expr& it) {
      return it == key || it == place || is_plain(it);
    };
    if (!is_selection(reduce.op) || reduce.op == ReduceOp::Last ||
        !std::ranges::all_of(reduce.values, may_select)) {
      return in_sequence(reduce);
    }
    const Var value = names_.fresh("value", key.type());
    const Var wins = names_.fresh("wins", bool_type);
    const bool or_ties = has_places_ && last_wins_ties(reduce.op);
    Block code = {make(Declare{value, key}),
                  make(Declare{wins, beats(reduce.op, value, cell(0, lane), or_ties)})};
    for (size_t at = 0; at < arrays_.size(); ++at) {
      const Expr own = reduce.values[at] == key ? value : reduce.values[at];
      code.push_back(write_cell(reduce.cells[at], select(wins, own, cell(at, lane))));
    }
    return code;
  }

  // `blocks` is the loop as written, over the iterations that the lanes took.
  Block take_in(ForLoop each_lane, const Stmt& blocks) const {
    each_lane.binding = Binding::Serial;
    if (has_places_) return take_in_by_place(each_lane);
    const Type type = arrays_.front().type.element();
    const Expr combiner = combiner_of(reduce_.op, type);
    if (!combiner) {
      each_lane.body = take_in_values({cell(0, each_lane.counter)});
      return {make(each_lane)};
    }
    const Expr all = call(type, Intrinsic::Fold, {arrays_.front()}, {combiner});
    if (!is_selection(reduce_.op)) return take_in_values({all});

    // Zeros differ in sign, and the lanes' first value does not show whether an iteration had it.
    const Var best = names_.derived(*reduce_.cells.front().as<Var>(), "best", type);
    const Expr is_clear = all_of({compare(BinaryOp::NotEqual, best, constant(type, 0)),
                                  differs_from_identity(reduce_.op, best)});
    return {make(Declare{best, all}),
            make(IfThenElse{is_clear, take_in_values({best}), only_updates_of(blocks, reduce_)})};
  }

 private:
  Expr cell(size_t array, const Expr& lane) const { return load(arrays_[array], {lane}); }
  Expr place(const Expr& lane) const { return cell(arrays_.size() - 1, lane); }

  // Values that are left out are the same constants in every update.
  Block take_in_values(const std::vector<Expr>& values) const {
    Reduce reduce = reduce_;
    std::ranges::copy(values, reduce.values.begin());
    return in_sequence(reduce);
  }

  // A lane without a winner holds the value that beats no other, and the place before all.
  Block take_in_by_place(ForLoop each_lane) const {
    const Var& lane = each_lane.counter;
    const Var best = names_.fresh("best_lane", int_type);
    const Expr wins_a_tie = last_wins_ties(reduce_.op) ? less(place(best), place(lane))
                                                       : less(place(lane), place(best));
    const Expr is_better = outranks(reduce_.op, cell(0, lane), cell(0, best), wins_a_tie);
    each_lane.body = {make(IfThenElse{is_better, {make(Assign{best, lane})}})};
    std::vector<Expr> values = mapped(arrays_, [&](const Var& it) { return load(it, {best}); });
    values.pop_back();
    return {make(Declare{best, constant(int_type, 0)}), make(each_lane),
            make(IfThenElse{less(index_constant(0), place(best)), take_in_values(values)})};
  }

  Reduce reduce_;
  bool has_places_;
  Names& names_;
  std::vector<Var> arrays_;  // The values' or, with places, one for each cell and one for those.
};

int lane_count(const std::vector<Lanes>& all, const Target& target) {
  int bytes = 0;
  for (const Lanes& lanes : all) bytes += lanes.bytes();
  const unsigned fitting =
      thresholds::cpu::vectors_in_flight * target.vector_bytes / std::max(bytes, 1);
  return std::clamp(static_cast<int>(std::bit_ceil(fitting)), thresholds::cpu::fewest_lanes,
                    thresholds::cpu::most_lanes);
}

}  // namespace

std::optional<Block> reduce_in_lanes(const Stmt& stmt, KernelSite& site) {
  const ForLoop& loop = *stmt.as<ForLoop>();
  std::vector<Lanes> all;
  for (const Reduce& reduce : reductions_out_of({stmt}))
    all.emplace_back(reduce, needs_places(stmt, reduce), site.names);
  const Expr count = named_constant("lanes", lane_count(all, site.context.target));
  const bool has_places = std::ranges::any_of(all, &Lanes::has_places);
  const Expr trips = trip_count(loop);
  const Expr is_short =
      less(trips, count * (has_places ? thresholds::cpu::fewest_placed_blocks : 1));
  if (evaluate(is_short) == 1) return {};

  const Var lane = site.names.fresh("lane", int_type);
  const Var first = site.names.derived(loop.counter, "first", index_type);
  const Var rest = site.names.derived(loop.counter, "rest", index_type);
  ForLoop each_lane{lane, constant(int_type, 0), count, {}, Binding::Team};
  Block blocks;
  Block take_in;
  Block step = loop.body;
  for (const Lanes& lanes : all) {
    append(blocks, lanes.start(each_lane));
    step = rewrite_reduces(step, lanes.reduce(), [&](const Reduce& it) {
      return lanes.update(it, lane, loop.counter - loop.begin + 1);
    });
    append(take_in, lanes.take_in(each_lane, loop_over(loop.counter, loop.begin, rest, loop.body)));
  }
  each_lane.body = {make(Declare{loop.counter, first + lane})};
  append(each_lane.body, with_loops_unrolled(in_sequence(step)));
  blocks.push_back(make(ForLoop{
      first, loop.begin, rest, {make(each_lane)}, Binding::Serial, cast(index_type, count)}));
  append(blocks, take_in);

  const Expr whole = loop.end - trips % count;
  const SourceLocation& location = stmt.location();
  site.remark("loop '" + stem_of(loop.counter.name) + "' keeps lanes of partial results");
  return Block{
      make(Comment{"Whole blocks, with a partial result in each lane, and then the rest."}),
      make(Declare{rest, has_places ? select(is_short, loop.begin, whole) : whole}, location),
      make(IfThenElse{less(loop.begin, rest), blocks}, location),
      make(ForLoop{loop.counter, rest, loop.end, in_sequence(loop.body)}, location)};
}

}  // namespace heddle
