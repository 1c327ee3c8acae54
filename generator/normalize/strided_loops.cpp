#include "generator/normalize/strided_loops.h"

#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/analysis/integers/small_values.h"
#include "generator/normalize/loop_exits.h"
#include "generator/normalize/versioning.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

struct Stride {
  Var counter;
  Expr step, bound;
  bool rises = true;
  bool includes_bound = false;
};

std::optional<Stride> stride_of(const Expr& condition, const Stmt& last) {
  const auto* update = last.as<Assign>();
  const auto* sum = update ? update->value.as<Binary>() : nullptr;
  const auto* test = condition.as<Binary>();
  if (!sum || !test || !is_ordering(test->op) || !update->var.type.is_integer())
    return std::nullopt;
  const Expr counter = update->var;
  const bool adds = sum->op == BinaryOp::Add;
  const bool moves =
      sum->left == counter ? adds || sum->op == BinaryOp::Sub : adds && sum->right == counter;
  if (!moves || (test->left != counter && test->right != counter)) return std::nullopt;

  const bool rises = (test->op <= BinaryOp::LessEqual) == (test->left == counter);
  if (!counter.type().is_signed() && !(rises && adds)) return std::nullopt;
  const Expr amount = sum->left == counter ? sum->right : sum->left;
  const Expr step = cast(index_type, amount);
  return Stride{update->var, rises == adds ? step : unary(UnaryOp::Negate, step),
                test->left == counter ? test->right : test->left, rises,
                test->op == BinaryOp::LessEqual || test->op == BinaryOp::GreaterEqual};
}

// With a bound and a step in the lower part of the type, their sum stays inside it.
Expr never_wraps(const Stride& stride) {
  const Type& type = stride.counter.type;
  const Expr limit = constant(type, type == unsigned_type ? int64_t{1} << 31 : small_limit);
  return simplify(all_of({less(stride.counter, limit), less(stride.bound, limit),
                          less(cast(type, stride.step), limit)}));
}

Expr trips_from(const Expr& first, const Stride& stride) {
  const Expr bound = cast(index_type, stride.bound);
  const Expr& low = stride.rises ? first : bound;
  const Expr& high = stride.rises ? bound : first;
  const Expr step = maximum(stride.step, constant(index_type, 1));
  const Expr zero = constant(index_type, 0);
  const int64_t extra = stride.includes_bound ? 1 : 0;
  Expr usual = (maximum(high - low + extra, zero) + step - 1) / step;
  if (stride.counter.type != index_type) return usual;

  // Values of 64 bits may be so large that only an unsigned distance holds them.
  const Range small{1 - small_limit, small_limit - 1};
  std::vector<Expr> tests = {is_far_from_limits(first)};
  if (!small.contains(Ranges().of(bound))) tests.push_back(is_far_from_limits(bound));
  if (!small.contains(Ranges().of(stride.step)))
    tests.push_back(less(stride.step, constant(index_type, small_limit)));
  const Type wrapping{Scalar::U64};
  const Expr later_trips =
      (cast(wrapping, high) - cast(wrapping, low) - (1 - extra)) / cast(wrapping, step);
  const Expr runs = binary(stride.includes_bound ? BinaryOp::LessEqual : BinaryOp::Less, low, high);
  return select(all_of(tests), usual, select(runs, cast(index_type, later_trips) + 1, zero));
}

Block counted(const Stride& stride, const Block& body, const Stmt& loop, Names& names) {
  const Var& user = stride.counter;
  const Var begin = names.derived(user, "begin", user.type);
  const Var trips = names.derived(user, "trips", index_type);
  const Var trip = names.derived(user, "trip", index_type);
  const Var own = names.fresh(user.name, user.type);

  const Expr first = cast(index_type, begin);
  const auto value_at = [&](const Expr& position) {
    const Expr moved = position * stride.step;
    return exact_cast(user.type, simplify(stride.rises ? first + moved : first - moved));
  };

  const SourceLocation& location = loop.location();
  const Block iteration = concat(
      {{make(Declare{own, value_at(trip)}, location)}, substitute(body, {{user.name, own}})});
  const Binding binding = loop.as<While>()->is_promised ? Binding::Promised : Binding::Serial;
  return {
      make(Declare{begin, user}, location),
      make(Declare{trips, simplify(trips_from(first, stride))}, location),
      make(ForLoop{trip, constant(index_type, 0), trips, iteration, binding, {}, true}, location),
      make(Assign{user, value_at(trips)}, location)};
}

}  // namespace

std::optional<Block> count_strided(const Stmt& stmt, const Changes& changes, Names& names) {
  const While& loop = *stmt.as<While>();
  Block body = whole_iteration(loop).value_or(Block{});
  if (body.empty()) return std::nullopt;
  const std::optional<Stride> stride = stride_of(loop.condition, body.back());
  body.pop_back();
  if (!stride || assigned_vars(body).contains(stride->counter.name)) return std::nullopt;
  // C evaluates the step only if the loop runs.
  if (!changes.spare(stride->bound) || !changes.spare(stride->step) ||
      !is_speculable(stride->step) || evaluate(stride->step).value_or(1) <= 0) {
    return std::nullopt;
  }
  Block result = counted(*stride, body, stmt, names);
  if (stride->counter.type.is_signed()) return result;
  // With a counter of its own, the original leaves the test's operands unassigned.
  const Var& user = stride->counter;
  const Var own = names.fresh(user.name, user.type);
  Block original = {make(Declare{own, user}, stmt.location()), rename({stmt}, user, own).front(),
                    make(Assign{user, own}, stmt.location())};
  return Block{versioned(never_wraps(*stride), std::move(result), std::move(original))};
}

}  // namespace heddle
