#include "generator/gpu/tile/axis_shares.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/course.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/range_tests.h"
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
    VarSet counters;
    for (const Axis& it : axes_) counters.emplace(it.loop.counter.name, it.loop.counter);
    Block body = {map_operands(
        store_, [&](const Expr& it) { return separated(with_range_tests(it, counters), false); })};
    for (const Axis& it : axes_)
      body = substitute(body, {{it.loop.counter.name, it.first + it.loop.counter}});
    const auto is_steady = [&](const Axis& axis) {
      return std::ranges::none_of(axis.shares,
                                  [&](const Declare& it) { return uses_any(it.value, changing_); });
    };
    // What changes from tile to tile is found in the outer loop, and so least often.
    if (!is_steady(axes_.back())) std::swap(axes_.front(), axes_.back());
    for (const Axis& axis : std::views::reverse(axes_)) {
      Block code;
      if (!axis.shares.empty()) {
        code = is_steady(axis) ? from_tables(axis)
               : warp_lanes % *evaluate(axis.loop.end) == 0
                   ? from_lanes(axis, warp_lanes)
                   : worked_out(axis, axis.first + axis.loop.counter);
      }
      append(code, body);
      body = in_passes({{axis.loop}, code}, {.lanes = {axis.lanes}});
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
    const bool is_first = axis.shares.empty();
    const char* role = is_subscript ? "offset" : is_first ? "y" : "x";
    axis.shares.push_back({names_.derived(axis.loop.counter, role, index_type), value});
    return axis.shares.back().var;
  }

  // Declares the shares at a coordinate of the tile.
  Block worked_out(const Axis& axis, const Expr& coordinate) {
    const Expr number = digits_in(axis.shares.front().value).front().arguments.front();
    const Var named = names_.derived(axis.loop.counter, "number", index_type);
    Block code = {declare(named, number)};
    for (const Declare& it : axis.shares) {
      code.push_back(declare(it.var, rewrite_exprs(it.value, [&](const Expr& part) {
                               return part == number ? Expr(named) : part;
                             })));
    }
    return substitute(code, {{axis.loop.counter.name, coordinate}});
  }

  Block from_tables(const Axis& axis) {
    const Var& pass = axis.loop.counter;
    if (axis.lanes.extent == axis.loop.end) {
      append(fill_.setup, worked_out(axis, axis.first));
      return {};
    }
    Block stores = worked_out(axis, axis.first + pass * axis.lanes.extent);
    Block loads;
    for (size_t at = 0; at < axis.shares.size(); ++at) {
      const Var& share = axis.shares[at].var;
      const Var table = names_.fresh(stem_of(share.name) + "s", array_of(Scalar::I64, 1));
      fill_.setup.push_back(make(Allocate{table, {axis.passes()}}));
      stores[at + 1] = make(Store{table, {pass}, stores[at + 1].as<Declare>()->value});
      loads.push_back(declare(share, load(table, {pass / axis.lanes.extent})));
    }
    fill_.setup.push_back(unrolled(pass, axis.passes(), stores));
    return loads;
  }

  Block from_lanes(const Axis& axis, int warp_lanes) {
    fill_.code.push_back(comment("Each lane finds where one line lies, and tells the others."));
    append(fill_.code, worked_out(axis, threads_.number % axis.loop.end));
    Block shuffles;
    for (const Declare& it : axis.shares) {
      const Var found = names_.derived(it.var, "found", index_type);
      fill_.code = rename(fill_.code, it.var, found);
      shuffles.push_back(
          declare(it.var, call(index_type, Intrinsic::Shuffle,
                               {found, axis.first + axis.loop.counter, int_constant(warp_lanes)})));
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
