#include "generator/normalize/restore/loop_ranges.h"

#include <numeric>

#include "generator/normalize/restore/likeness.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A comparison that equals `counter < limit`, or its opposite.
struct Threshold {
  Polynomial limit;
  bool holds_below = false;
};

std::optional<Threshold> threshold_of(const Expr& test, const Var& counter) {
  const auto* it = test.as<Binary>();
  if (!it || !is_ordering(it->op) || !it->left.type().is_signed()) return {};
  const bool is_strict = it->op == BinaryOp::Less || it->op == BinaryOp::Greater;
  const Polynomial gap = Polynomial(it->right) - Polynomial(it->left);
  const Polynomial positive = (it->op <= BinaryOp::LessEqual ? gap : 0 - gap) + (is_strict ? 0 : 1);
  const auto slope = positive.slope(counter);
  if (slope == Polynomial(-1)) return Threshold{positive + Polynomial(counter), true};
  if (slope == Polynomial(1)) return Threshold{Polynomial(counter) - positive + 1, false};
  return {};
}

Block on_one_side(const ForLoop& loop, const Polynomial& limit, bool is_below) {
  return simplify(rewrite_exprs(loop.body, [&](const Expr& expr) {
    const auto it = threshold_of(expr, loop.counter);
    return it && it->limit == limit ? constant(bool_type, it->holds_below == is_below) : expr;
  }));
}

std::vector<Polynomial> limits_in(const ForLoop& loop, const IndexFacts& facts) {
  std::vector<Polynomial> limits;
  const VarSet inner = declared_vars(loop.body);
  visit_exprs(loop.body, [&](const Expr& expr) {
    const auto it = threshold_of(expr, loop.counter);
    if (!it || !facts.is_fixed(expr) || uses_any(it->limit.to_expr(), inner)) return;
    if (!facts.small_values().is_safe(it->limit)) return;
    // The C may not reach a division, which could then be by zero.
    const auto may_trap = [](const Expr& node) {
      const auto* quotient = as_binary(node, BinaryOp::Div, BinaryOp::Mod);
      return quotient && !constant_value(quotient->right);
    };
    if (!any_expr(expr, may_trap)) append_once(limits, it->limit);
  });
  return limits;
}

Expr extreme_of(const std::vector<Expr>& values, BinaryOp op) {
  return std::accumulate(values.begin() + 1, values.end(), values.front(),
                         [&](const Expr& a, const Expr& b) { return binary(op, a, b); });
}

// How much `first`'s counter exceeds `second`'s where the two bodies touch the same cells.
std::optional<Polynomial> lead_of(const ForLoop& first, const ForLoop& second) {
  const auto leading_subscript = [](const ForLoop& loop) {
    std::optional<Polynomial> found;
    const VarSet inner = declared_vars(loop.body);
    visit_cells(loop.body, [&](const Var&, const Expr& subscript) {
      const auto slope = Polynomial(subscript).slope(loop.counter);
      if (found || !slope || slope->terms().size() != 1) return;
      Substitution zeros;
      for (const auto& [name, var] : inner) {
        if (var.type.is_integer()) zeros[name] = constant(var.type, 0);
      }
      found = Polynomial(simplify(substitute(subscript, zeros)));
    });
    return found;
  };
  const auto one = leading_subscript(first);
  const auto other = leading_subscript(second);
  if (!one || !other) return {};
  const Polynomial slope = *one->slope(first.counter);
  const auto lead = exact_quotient(
      *other - *one + slope * (Polynomial(first.counter) - Polynomial(second.counter)), slope);
  if (!lead || lead->uses(first.counter) || lead->uses(second.counter)) return {};
  return lead;
}

// The same loop, with a counter that is greater by `amount`.
ForLoop shifted(const ForLoop& loop, const Var& counter, const Polynomial& amount,
                const SmallValues& small) {
  const Expr old_value = (Polynomial(counter) - amount).to_expr();
  const Block body = substitute(loop.body, {{loop.counter.name, old_value}});
  return {counter, (Polynomial(loop.begin) + amount).to_expr(),
          (Polynomial(loop.end) + amount).to_expr(), multiplied_out(body, counter, small)};
}

}  // namespace

ForLoop trimmed(ForLoop loop, const IndexFacts& facts) {
  std::vector<Expr> begins = {loop.begin};
  std::vector<Expr> ends = {loop.end};
  for (const Polynomial& limit : limits_in(loop, facts)) {
    const Block below = on_one_side(loop, limit, true);
    const Block above = on_one_side(loop, limit, false);
    if (!below.empty() && !above.empty()) continue;
    (above.empty() ? ends : begins).push_back(limit.to_expr());
    loop.body = above.empty() ? below : above;
  }
  const auto runs = [&] {
    return is_within(loop.counter, extreme_of(begins, BinaryOp::Max),
                     extreme_of(ends, BinaryOp::Min));
  };
  const Expr needed = runs();
  for (std::vector<Expr>* bounds : {&ends, &begins}) {
    for (auto it = bounds->begin(); it != bounds->end() && bounds->size() > 1;) {
      const Expr bound = *it;
      it = bounds->erase(it);
      if (!facts.rule_out(all_of({runs(), unary(UnaryOp::Not, needed)})))
        it = bounds->insert(it, bound) + 1;
    }
  }
  loop.begin = extreme_of(begins, BinaryOp::Max);
  loop.end = extreme_of(ends, BinaryOp::Min);
  return loop;
}

std::optional<ForLoop> joined(const ForLoop& first, const ForLoop& second, const IndexFacts& facts,
                              Restoration& restoration) {
  if (exits_early(first.body) || contains_stmt<Evaluate>(first.body)) return {};
  const auto lead = lead_of(first, second);
  if (!lead || !facts.is_fixed(lead->to_expr())) return {};
  // The remainder mostly counts as the plain loop would, unless it counts its trips.
  const Polynomial shift = second.counts_trips ? 0 : 0 - *lead;
  const SmallValues small = small_values_in(second, facts.beside(first));
  ForLoop whole = shifted(first, first.counter, shift, small_values_in(first, facts));
  const ForLoop rest = shifted(second, first.counter, shift + *lead, small);
  const bool is_same = are_alike(whole.body, rest.body);
  const bool apart = restoration.is_guarded;
  if (!is_same) {
    const Block inlined = without_temporaries(whole.body, apart);
    if (!are_alike(inlined, without_temporaries(rest.body, apart))) return {};
    // The second may load or divide only under a condition, where the first always does.
    if (contains_stmt<IfThenElse>(inlined) || contains_expr<Select>(inlined)) whole.body = inlined;
  }

  const Var& counter = whole.counter;
  const Expr in_either = binary(BinaryOp::Or, is_within(counter, whole.begin, whole.end),
                                is_within(counter, rest.begin, rest.end));
  if (!facts.rule_out(all_of({less(whole.begin, whole.end), less(rest.begin, rest.end),
                              less(rest.begin, whole.end)}))) {
    return {};
  }
  for (const Expr& end : {facts.plain(rest.end), maximum(whole.end, rest.end)}) {
    for (const Expr& begin : {whole.begin, minimum(whole.begin, rest.begin)}) {
      if (!facts.rule_out(differ(in_either, is_within(counter, begin, end)))) continue;
      if (!restoration.assume_signed_bounds(first, facts.beside(first)) ||
          !restoration.assume_signed_bounds(second, facts.beside(first))) {
        return {};
      }
      restoration.needs_apart |= !is_same;
      return ForLoop{counter, begin, end, whole.body, {}, {}, first.counts_trips};
    }
  }
  return {};
}

}  // namespace heddle
