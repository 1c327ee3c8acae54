#include "generator/gpu/tile/axis_shares.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/course.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Call> digits_in(const Expr& value) {
  std::vector<Call> digits;
  visit_exprs(value, [&](const Expr& it) {
    if (const Call* digit = as_call(it, Intrinsic::Digit)) digits.push_back(*digit);
  });
  return digits;
}

struct Axis {
  ForLoop loop;
  Digit lanes;
  Expr first;                   // This thread's first point.
  std::vector<Declare> shares;  // In terms of the loop's counter.

  Expr passes() const { return loop.end / lanes.extent; }
  Expr pass() const { return loop.counter / lanes.extent; }
};

class Sharer {
 public:
  Sharer(const Nest& points, const Layout& layout, const Threads& threads, VarSet changing,
         Names& names)
      : store_(points.body.front()),
        threads_(threads),
        changing_(std::move(changing)),
        names_(names) {
    const std::vector<Expr> first = first_point(layout, threads);
    axes_ = {Axis{points.loops.front(), layout.lanes.back(), first.front()},
             Axis{points.loops.back(), layout.lanes.front(), first.back()}};
  }

  SharedFill run(int warp_lanes) {
    auto& [slow, fast] = axes_;
    Block body = {map_operands(store_, [&](const Expr& it) { return separated(it, false); })};
    for (const Axis& it : axes_)
      body = substitute(body, {{it.loop.counter.name, it.first + it.loop.counter}});
    const bool has_warp_a_line =
        *evaluate(fast.lanes.extent) % warp_lanes == 0 && *evaluate(slow.passes()) <= warp_lanes;
    for (const Axis* axis : {&fast, &slow}) {
      const bool is_steady = std::ranges::none_of(
          axis->shares, [&](const Declare& it) { return uses_any(it.value, changing_); });
      Block code = axis->shares.empty()               ? Block()
                   : is_steady                        ? from_tables(*axis)
                   : axis == &slow && has_warp_a_line ? from_lanes(*axis, warp_lanes)
                                                      : worked_out(*axis, axis->loop.counter);
      append(code, body);
      body = in_passes({{axis->loop}, code}, {.lanes = {axis->lanes}});
    }
    append(fill_.code, body);
    return fill_;
  }

 private:
  Expr separated(const Expr& expr, bool is_subscript) {
    if (!has_digits(expr)) return expr;
    if (expr.type() != index_type) return inside(expr);
    Polynomial rest(expr);
    Expr sum = constant(index_type, 0);
    for (Axis& axis : axes_) {
      const Polynomial own = terms_of(axis, rest);
      if (!has_digits(own.to_expr())) continue;
      const Course course(own, axis.loop.counter);
      const Expr value = course.at(axis.loop.counter) + (own - course.terms).to_expr();
      sum = sum + share(axis, simplify(value), is_subscript);
      rest = rest - own;
    }
    for (Polynomial::Term term : rest.terms()) {
      for (Expr& factor : term.factors) factor = inside(factor);
      sum = sum + Polynomial(term).to_expr();
    }
    return simplify(sum);
  }

  Expr inside(const Expr& expr) {
    return map_operands(expr,
                        [&](const Expr& it) { return separated(it, expr.as<Load>() != nullptr); });
  }

  // Those that the other axis does not move, and that are safe to work out ahead of any test.
  Polynomial terms_of(const Axis& axis, const Polynomial& sum) const {
    const Var& other = (&axis == &axes_.front() ? axes_.back() : axes_.front()).loop.counter;
    Polynomial own;
    for (const Polynomial::Term& term : sum.terms()) {
      const Expr value = Polynomial(term).to_expr();
      const bool is_own = uses(value, axis.loop.counter) || !uses_any(value, changing_);
      if (is_own && !uses(value, other) && !contains_expr<Load>(value) &&
          without_traps(value) == value)
        own = own + Polynomial(term);
    }
    return own;
  }

  Var share(Axis& axis, const Expr& value, bool is_subscript) {
    const auto known = std::ranges::find(axis.shares, value, &Declare::value);
    if (known != axis.shares.end()) return known->var;
    const bool is_finest = evaluate(digits_in(value).front().arguments[1]) == 1;
    const char* role = is_subscript ? "offset" : is_finest ? "x" : "y";
    axis.shares.push_back({names_.derived(axis.loop.counter, role, index_type), value});
    return axis.shares.back().var;
  }

  // Declares the shares at a point that lies `moved` from this thread's first.
  Block worked_out(const Axis& axis, const Expr& moved) {
    const Expr number = digits_in(axis.shares.front().value).front().arguments.front();
    const Var named = names_.derived(axis.loop.counter, "number", index_type);
    Block code = {declare(named, number)};
    for (const Declare& it : axis.shares) {
      code.push_back(declare(it.var, rewrite_exprs(it.value, [&](const Expr& part) {
                               return part == number ? Expr(named) : part;
                             })));
    }
    return substitute(code, {{axis.loop.counter.name, axis.first + moved}});
  }

  Block from_tables(const Axis& axis) {
    const Var& pass = axis.loop.counter;
    if (axis.lanes.extent == axis.loop.end) {
      append(fill_.setup, worked_out(axis, int_constant(0)));
      return {};
    }
    Block stores = worked_out(axis, pass * axis.lanes.extent);
    Block loads;
    for (size_t at = 0; at < axis.shares.size(); ++at) {
      const Var& share = axis.shares[at].var;
      const Var table = names_.fresh(stem_of(share.name) + "s", array_of(Scalar::I64, 1));
      fill_.setup.push_back(make(Allocate{table, {axis.passes()}}));
      stores[at + 1] = make(Store{table, {pass}, stores[at + 1].as<Declare>()->value});
      loads.push_back(declare(share, load(table, {axis.pass()})));
    }
    fill_.setup.push_back(unrolled(pass, axis.passes(), stores));
    return loads;
  }

  Block from_lanes(const Axis& axis, int warp_lanes) {
    fill_.code = {
        comment("The lanes of a warp copy the same lines, and each finds where one lies.")};
    append(fill_.code, worked_out(axis, threads_.number % axis.passes() * axis.lanes.extent));
    Block shuffles;
    for (const Declare& it : axis.shares) {
      const Var found = names_.derived(it.var, "found", index_type);
      fill_.code = rename(fill_.code, it.var, found);
      shuffles.push_back(declare(it.var, call(index_type, Intrinsic::Shuffle,
                                              {found, axis.pass(), int_constant(warp_lanes)})));
    }
    return shuffles;
  }

  const Stmt store_;
  const Threads& threads_;
  const VarSet changing_;  // From one tile to the next.
  Names& names_;
  std::array<Axis, 2> axes_;
  SharedFill fill_;
};

}  // namespace

SharedFill with_axis_shares(const Nest& points, const ForLoop* outer, const Layout& layout,
                            const Threads& threads, int warp_lanes, Names& names) {
  VarSet changing;
  if (outer) {
    changing = declared_vars({make(*outer)});
    changing.merge(assigned_vars(outer->body));
    for (const ForLoop& it : points.loops) changing.erase(it.counter.name);
  }
  return Sharer(points, layout, threads, changing, names).run(warp_lanes);
}

bool has_digits(const Expr& value) { return !digits_in(value).empty(); }

}  // namespace heddle
