#include "generator/footprint/shorten_loops.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/footprint/linear_pieces.h"
#include "generator/footprint/reports.h"
#include "generator/target/thresholds/footprints.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

Expr equal(const Expr& left, const Expr& right) { return binary(BinaryOp::Equal, left, right); }

Expr magnitude(const Expr& value) { return maximum(value, unary(UnaryOp::Negate, value)); }

bool has_at_most(const ForLoop& loop, size_t trips) {
  const auto count = (Polynomial(loop.end) - Polynomial(loop.begin)).as_constant();
  return count && std::cmp_less_equal(*count, trips);
}

// Whether the loop serves as it is, and shows the loops around it each value of its counter.
bool is_short(const ForLoop& loop, size_t trips) {
  return evaluate(loop.begin) && has_at_most(loop, trips);
}

// How many iterations after the one at `from` have the same quotient, or fewer.
Expr trips_with_one_quotient(const Division& it, const ForLoop& run) {
  const Polynomial slope = *it.dividend.slope(run.counter);
  const Expr first =
      (it.dividend - slope * (Polynomial(run.counter) - Polynomial(run.begin))).to_expr();
  const Expr zero = index_constant(0);
  const Expr rises = less(zero, slope.to_expr());
  const Expr right = it.right.to_expr();
  Expr room;
  if (it.op == BinaryOp::Div || it.op == BinaryOp::Mod) {
    const Expr used = magnitude(first % right);
    const Expr nears_zero = select(rises, less(first, zero), less(zero, first));
    room = select(nears_zero, used, magnitude(right) - 1 - used);
  } else {
    const Expr mask = it.op == BinaryOp::BitAnd
                          ? right
                          : binary(BinaryOp::ShiftLeft, index_constant(1), right) - 1;
    const Expr used = binary(BinaryOp::BitAnd, first, mask);
    const Expr is_low_bits =
        all_of({less(zero, mask), equal(binary(BinaryOp::BitAnd, mask, mask + 1), zero)});
    room = select(is_low_bits, select(rises, mask - used, used), zero);
  }
  return room / maximum(magnitude(slope.to_expr()), index_constant(1));
}

// Whether an assignment moves the variable on, so that it never has the same value again.
bool accumulates(const Assign& it) {
  return it.var.type.is_float() ||
         (it.var.type.is_integer() && Polynomial(it.value).stride(it.var) == 1);
}

// A point that lies out of range is skipped, so it may wrap, but must not overflow.
Expr wrapping(const Expr& point) {
  const Type bits{Scalar::U64};
  const bool may_overflow = any_expr(
      point, [](const Expr& it) { return it.as<Var>() && it.type().element_bytes() == 8; });
  return rewrite_exprs(without_traps(point), [&](const Expr& node) {
    const auto* sign = node.as<Unary>();
    if (node.type() != index_type) return node;
    if (may_overflow && sign && sign->op == UnaryOp::Negate)
      return cast(index_type, constant(bits, 0) - cast(bits, sign->operand));
    if (const auto* shift = as_binary(node, BinaryOp::ShiftLeft, BinaryOp::ShiftRight)) {
      return binary(shift->op, shift->left,
                    binary(BinaryOp::BitAnd, shift->right, constant(shift->right.type(), 63)));
    }
    const auto* it = as_binary(node, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul);
    return it && may_overflow
               ? cast(index_type, binary(it->op, cast(bits, it->left), cast(bits, it->right)))
               : node;
  });
}

}  // namespace

bool stands_alone(const ForLoop& loop) {
  return loop.binding == Binding::Parallel && !may_end_early(loop) &&
         from_outside(written_vars(loop.body), loop.body).empty();
}

Shortener::Shortener(const Block& sliced, Names& names) : names_(names) { learn(sliced); }

void Shortener::learn(const Block& block) {
  const VarSet assigned = assigned_vars(block);
  visit_stmts(block, [&](const Stmt& stmt) {
    if (const auto* loop = stmt.as<ForLoop>())
      ranges_.assume(loop->counter, {ranges_.of(loop->begin).low, INT64_MAX});
    const auto* it = stmt.as<Declare>();
    if (it && it->value && it->var.type.is_integer() && !assigned.contains(it->var.name))
      ranges_.assume(it->var, ranges_.of(it->value));
  });
}

Block Shortener::renewed(Block block) {
  VarSet fresh;
  for (const auto& [name, var] : declared_vars(block)) {
    const Var& it = fresh[name] = names_.fresh(name, var.type);
    if (points_.contains(name)) points_.emplace(it.name, it);
  }
  block = rename_vars(
      block, [&](const Var& it) { return fresh.contains(it.name) ? fresh.at(it.name) : it; });
  learn(block);
  return block;
}

Var Shortener::new_point(const Var& counter, const char* suffix) {
  const Var point = names_.derived(counter, suffix, index_type);
  points_.emplace(point.name, point);
  return point;
}

// A loop over the points, where copies of the body would multiply the code at every level. The last
// trip stays last, since it may leave values behind.
Block Shortener::visiting(const ForLoop& loop, const std::vector<Expr>& points) {
  const Var pick = names_.derived(loop.counter, points.empty() ? "is_last" : "pick", index_type);
  Block code;
  Expr chosen = cast(index_type, loop.end) - 1;
  for (size_t at = points.size(); at > 0; --at) {
    const Var point = new_point(loop.counter, "cut");
    code.push_back(make(Declare{point, points[at - 1]}));
    chosen = select(equal(pick, index_constant(static_cast<int64_t>(at))), point, chosen);
  }
  chosen = select(equal(pick, index_constant(0)), cast(index_type, loop.begin), chosen);
  const Var at = points.empty() ? loop.counter : names_.derived(loop.counter, "at", index_type);
  Block body = loop.body;
  if (!points.empty()) {
    const Expr is_in_range = all_of(
        {binary(BinaryOp::GreaterEqual, at, cast(index_type, loop.begin)), less(at, loop.end)});
    body = {make(IfThenElse{is_in_range, concat({{make(Declare{loop.counter, at})}, body})})};
  }
  code.push_back(make(ForLoop{pick, index_constant(0), index_constant(std::ssize(points) + 2),
                              concat({{make(Declare{at, cast(at.type, chosen)})}, body})}));
  return {make(IfThenElse{less(loop.begin, loop.end), code})};
}

std::optional<Block> Shortener::at_points(const ForLoop& loop, int64_t* period) {
  if (pieces_of(loop, Cuts::None, ranges_).are_found) return visiting(loop, {});
  if (loop.counter.type != index_type) return {};
  const Pieces pieces = pieces_of(loop, Cuts::AtPoints, ranges_);
  *period = pieces.period;
  // Points come in no order, so an exit at one could skip an earlier one.
  if (!pieces.are_found || (!pieces.points.empty() && may_end_early(loop))) return {};
  if (is_short(loop, pieces.points.size() + 2))
    return Block{with_binding(make(loop), Binding::Serial)};
  return visiting(loop, mapped(pieces.points, &Polynomial::to_expr));
}

// for i: ..    =>    for phase in [0, period): for step: i = begin + phase + period * step; ..
std::optional<Block> Shortener::by_phases(const ForLoop& loop, int64_t period, Cost cost) {
  if (period == 1 || period > thresholds::longest_period) return {};
  const Var phase = names_.derived(loop.counter, "phase", index_type);
  const Var step = names_.derived(loop.counter, "step", index_type);
  const Expr first = loop.begin + phase;
  const Stmt counter = make(Declare{loop.counter, first + Expr(step) * period});
  const ForLoop steps{step, index_constant(0), (loop.end - first + (period - 1)) / period,
                      concat({{counter}, loop.body}), Binding::Parallel};
  int64_t unused = 1;
  auto code = at_points(steps, &unused);
  if (!code && cost == Cost::ByRuns) code = by_runs(steps);
  if (!code) return {};
  return Block{make(ForLoop{phase, index_constant(0), index_constant(period), *code})};
}

std::optional<Block> Shortener::by_runs(const ForLoop& loop) {
  const Var from = names_.derived(loop.counter, "from", index_type);
  const Var to = names_.derived(loop.counter, "to", index_type);
  const ForLoop run{loop.counter, from, to, loop.body};
  const Pieces pieces = pieces_of(run, Cuts::AtPointsOfRun, ranges_);
  if (!pieces.are_found) return {};
  Block body;
  Expr more = loop.end - from - 1;
  for (const Division& it : pieces.divisions) {
    const Var room = new_point(loop.counter, "room");
    body.push_back(make(Declare{room, simplify(trips_with_one_quotient(it, run))}));
    more = minimum(more, maximum(room, index_constant(0)));
  }
  body.push_back(make(Declare{to, Expr(from) + more + 1}));
  append(body, visiting(run, mapped(pieces.points, &Polynomial::to_expr)));
  body.push_back(make(Assign{from, to}));
  return Block{make(Declare{from, loop.begin}), make(While{less(from, loop.end), body})};
}

// Brent's search for a cycle: the variables are saved after 1, 2, 4, .. further trips.
std::optional<Block> Shortener::until_repeat(const ForLoop& loop) {
  const VarSet carried = from_outside(assigned_vars(loop.body), loop.body);
  const bool has_trend = contains_stmt<Assign>(loop.body, [&](const Assign& it) {
    return carried.contains(it.var.name) && accumulates(it);
  });
  if (has_trend || used_vars(loop.body).contains(loop.counter.name) ||
      !from_outside(stored_arrays(loop.body), loop.body).empty())
    return {};
  const Var left = names_.fresh("trips_left", index_type);
  const Var since = names_.fresh("since_saved", index_type);
  const Var lap = names_.fresh("lap", index_type);
  const Expr is_due = equal(since, lap);
  Block code = {make(Declare{left, cast(index_type, loop.end) - loop.begin}),
                make(Declare{since, index_constant(0)}), make(Declare{lap, index_constant(1)})};
  Block saving;
  std::vector<Expr> are_same;
  for (const auto& [name, var] : carried) {
    const Var saved = names_.derived(var, "saved", var.type);
    code.push_back(make(Declare{saved, var}));
    saving.push_back(make(Assign{saved, select(is_due, var, saved)}));
    are_same.push_back(equal(var, saved));
  }
  const Expr fewer = Expr(left) - 1;
  const Block next =
      concat({{make(Assign{since, Expr(since) + 1}),
               make(Assign{left, select(all_of(are_same), fewer % since, fewer)})},
              saving,
              {make(Assign{since, select(is_due, index_constant(0), since)}),
               make(Assign{lap, select(equal(since, index_constant(0)), Expr(lap) * 2, lap)})}});
  code.push_back(make(While{less(index_constant(0), left), loop.body, next}));
  return code;
}

std::optional<Block> Shortener::shortened(const Stmt& stmt, Cost cost) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop) return {};
  const Block as_it_is = {with_binding(stmt, Binding::Serial)};
  if (is_short(*loop, 2)) return as_it_is;
  const bool is_parallel = loop->binding == Binding::Parallel;
  int64_t period = 1;
  auto code = is_parallel ? at_points(*loop, &period) : std::nullopt;
  if (code) return code;
  if (has_at_most(*loop, thresholds::longest_period)) return as_it_is;
  if (!is_parallel) return until_repeat(*loop);
  if (!stands_alone(*loop) || loop->counter.type != index_type) return {};
  code = by_phases(*loop, period, cost);
  return code || cost == Cost::Fixed ? code : by_runs(*loop);
}

Block Shortener::all_shortened(const Block& block) {
  return rewrite_stmts(
      block, [&](const Stmt& it) { return shortened(it, Cost::ByRuns).value_or(Block{it}); });
}

std::optional<Block> Shortener::closed(const Block& block) {
  bool is_closed = true;
  const Block result = rewrite_stmts(block, [&](const Stmt& it) {
    if (!is_closed || (!it.as<ForLoop>() && !it.as<While>())) return Block{it};
    const auto code = shortened(it, Cost::Fixed);
    is_closed = code.has_value();
    return code.value_or(Block{it});
  });
  return is_closed ? std::optional(result) : std::nullopt;
}

Block Shortener::finished(const Block& block) const {
  const Block serial = with_binding(block, Binding::Parallel, Binding::Serial);
  const Block plain = rewrite_exprs(serial, [](const Expr& it) {
    return exact_operand(it) ? cast(it.type(), *exact_operand(it)) : it;
  });
  return simplify(edit_stmts<Declare>(simplify(plain), [&](Declare& it) {
    if (points_.contains(it.var.name) && it.value) it.value = wrapping(it.value);
    // Points and saved states read variables where the C does not.
    if (!it.value) it.value = constant(it.var.type, 0);
  }));
}

}  // namespace heddle::footprint
