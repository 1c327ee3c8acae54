#include "generator/gpu/plan/borders/interior.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/analysis/integers/small_values.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/borders/border_guess.h"
#include "generator/normalize/index_form.h"
#include "ir/expr.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using Needs = std::vector<Polynomial>;  // None may be negative.

constexpr int most_added_periods = 2;  // As in (i + 2 * n - d) % n.

// Equal to the value, or to an unsigned one modulo its type's range.
Polynomial opened(const Expr& value) {
  if (value.type().is_signed()) return Polynomial(as_index(value));
  if (const auto* it = value.as<Binary>(); it && it->op <= BinaryOp::Mul)
    return Polynomial(binary(it->op, opened(it->left).to_expr(), opened(it->right).to_expr()));
  const auto* it = value.as<Cast>();
  const bool keeps_bits = it && it->operand.type().is_integer() &&
                          it->operand.type().element_bytes() >= value.type().element_bytes();
  return keeps_bits ? opened(it->operand) : Polynomial(as_index(value));
}

// Under which the opened values of a type are the true ones.
Needs without_wraps(const Type& type, const Polynomial& lesser, const Polynomial& greater) {
  if (type.is_signed()) return {};
  const Range whole = range_of(type);
  if (type != unsigned_type || Ranges().of(greater.to_expr()).high <= whole.high) return {lesser};
  return {lesser, static_cast<int64_t>(whole.high) - greater};
}

// Values that a counter must reach, and that it must stay below.
struct Limits {
  std::vector<PlacedValue> begins, ends;
};

class Folder {
 public:
  explicit Folder(const Nest& nest)
      : nest_(nest), guess_(nest), outer_(nest.to_block()), assigned_(assigned_vars(nest.body)) {
    for (const ForLoop& loop : nest.loops) {
      outer_ = outer_.inside(loop);
      small_.learn_from(loop);
      learn_range(loop);
      counters_.emplace(loop.counter.name, loop.counter);
    }
    for (const ForLoop& loop : nest.loops)
      box_.push_back({{{Polynomial(loop.begin), outer_}}, {{Polynomial(loop.end), outer_}}});
  }

  std::optional<Nest> interior() && {
    const Block body = folded(nest_.body, Domain(nest_.body));
    if (!has_folded_) return {};
    Nest interior{nest_.loops, simplify(rewrite_exprs(body, [](const Expr& it) {
                    return exact_operand(it) ? cast(it.type(), *exact_operand(it)) : it;
                  }))};
    for (size_t at = 0; at < box_.size(); ++at) {
      interior.loops[at].begin = bound(box_[at].begins, Side::Upper)->to_expr();
      interior.loops[at].end = bound(box_[at].ends, Side::Lower)->to_expr();
    }
    ForLoop& first = interior.loops.front();
    first.end = simplify(select(all_of(conditions_), first.end, first.begin));
    return interior;
  }

 private:
  void learn_range(const ForLoop& loop) {
    ranges_.assume(loop.counter, {ranges_.of(loop.begin).low, ranges_.of(loop.end).high - 1});
  }

  void learn_value(const Declare& it) {
    values_.erase(it.var.name);
    if (!it.value || assigned_.contains(it.var.name) || uses_any(it.value, assigned_)) return;
    const auto is_plain = [](const Polynomial::Term& term) {
      return std::ranges::all_of(term.factors, as_variable);
    };
    const bool is_index = it.var.type.is_signed() || exact_operand(it.value);
    const Polynomial value = is_index && uses_any(it.value, counters_) ? opened(it.value) : 0;
    if (it.value.as<IntConst>() ||
        (value.degree() == 1 && std::ranges::all_of(value.terms(), is_plain)))
      values_[it.var.name] = it.value;
  }

  // In `domain` the nest's counters count as parameters.
  Block folded(const Block& block, const Domain& domain) {
    Block result;
    for (const Stmt& original : block) {
      const auto* store = original.as<Store>();
      const Stmt stmt = map_operands(original, [&](const Expr& it) {
        const llvm::SaveAndRestore place(is_in_subscript_, store && it != store->value);
        return simplify(folded(it, domain));
      });
      if (const auto* it = stmt.as<Declare>()) learn_value(*it);
      if (const auto* it = stmt.as<ForLoop>()) {
        ForLoop loop = *it;
        learn_range(*original.as<ForLoop>());
        small_.learn_from({loop.counter, index_constant(0), trip_count(loop)});
        loop.body = folded(loop.body, domain.inside(loop));
        result.push_back(make(from_fixed_start(loop, counters_), stmt.location()));
        continue;
      }
      const auto* branch = stmt.as<IfThenElse>();
      const auto taken = branch ? evaluate(branch->condition) : std::nullopt;
      int64_t side = 1;
      result.push_back(map_bodies(stmt, [&](const Block& body) {
        return !taken || taken == side-- ? folded(body, domain) : Block();
      }));
    }
    return result;
  }

  // An operand that is not evaluated asks nothing of the box.
  Expr folded(const Expr& expr, const Domain& domain) {
    const auto fold = [&](const Expr& it) { return simplify(folded(it, domain)); };
    if (const auto* it = expr.as<Var>(); it && values_.contains(it->name))
      return values_.at(it->name);
    if (const auto* it = expr.as<Select>()) {
      const Expr test = fold(it->condition);
      if (const auto taken = evaluate(test)) return fold(*taken ? it->if_true : it->if_false);
      const Expr if_true = fold(it->if_true);
      return select(test, if_true, fold(it->if_false));
    }
    if (const auto* it = expr.as<Binary>(); it && it->op >= BinaryOp::And) {
      const Expr left = fold(it->left);
      if (evaluate(left) == (it->op == BinaryOp::Or ? 1 : 0)) return left;
      return binary(it->op, left, fold(it->right));
    }
    const Expr node = map_operands(expr, [&](const Expr& it) {
      const llvm::SaveAndRestore place(is_in_subscript_, is_in_subscript_ || expr.as<Load>());
      return folded(it, domain);
    });
    if (const auto* it = node.as<Cast>(); it && it->operand.type().is_integer()) {
      // Elsewhere unsigned arithmetic may mean to wrap, and signed would overflow.
      const bool opens = is_in_subscript_ || it->operand.type() != Type{Scalar::U64};
      if (node.type() == index_type) return node == expr || !opens ? node : as_index(it->operand);
      const bool is_exact = it->operand.type() == index_type && node.type().is_integer() &&
                            range_of(node.type()).contains(ranges_.of(it->operand));
      return is_exact ? exact_cast(node.type(), it->operand) : node;
    }
    const auto* it = node.as<Binary>();
    if (!it || !it->left.type().is_integer() || !uses_any(node, counters_)) return node;
    const Expr plain = without_border(*it, domain);
    return plain ? plain : node;
  }

  // Null if it has none.
  Expr without_border(const Binary& it, const Domain& domain) {
    if (it.op == BinaryOp::Mod) return unwrapped(it.left, opened(it.right), domain);
    if (it.op == BinaryOp::BitAnd) return unmasked(it, domain);
    const bool is_extreme = it.op == BinaryOp::Min || it.op == BinaryOp::Max;
    if (!is_extreme && !is_comparison(it.op)) return {};
    Polynomial greater = opened(it.left);
    Polynomial lesser = opened(it.right);
    if (const auto gap = (greater - lesser).as_constant();
        gap && is_extreme && it.left.type().is_signed())
      return (*gap > 0) == (it.op == BinaryOp::Max) ? it.left : it.right;
    const int sign = guess_.usual_sign(greater - lesser, it.op >= BinaryOp::Equal);
    if (sign == 0) return {};
    if (sign < 0) std::swap(greater, lesser);
    const auto at = [&](int64_t gap) {
      return simplify(binary(it.op, index_constant(gap), index_constant(0)));
    };
    const int least_gap = is_extreme || at(0) == at(sign) ? 0 : 1;
    const Needs unwrapped = without_wraps(it.left.type(), lesser, greater);
    if (!require({greater - lesser - least_gap}, unwrapped, domain)) return {};
    if (!is_extreme) return at(sign);
    return (sign > 0) == (it.op == BinaryOp::Max) ? it.left : it.right;
  }

  Expr unwrapped(const Expr& value, const Polynomial& period, const Domain& domain) {
    if (!outer_.is_parameter(period.to_expr())) return {};
    const Polynomial whole = opened(value);
    Needs unwrapped = without_wraps(value.type(), whole, whole);
    std::ranges::copy(without_wraps(value.type(), period, period), std::back_inserter(unwrapped));
    for (int periods = 0; periods <= most_added_periods; ++periods) {
      const Polynomial rest = whole - period * periods;
      if (guess_.usual_sign(period - 1 - rest, true) > 0 &&
          require({rest, period - 1 - rest}, unwrapped, domain))
        return exact_cast(value.type(), rest.to_expr());
    }
    return {};
  }

  // A mask wraps if it is one less than a power of two.
  Expr unmasked(const Binary& it, const Domain& domain) {
    const Polynomial period = opened(it.right) + 1;
    const Expr bits = binary(BinaryOp::BitAnd, period.to_expr(), (period - 1).to_expr());
    const Expr is_power = simplify(binary(BinaryOp::Equal, bits, index_constant(0)));
    Expr plain = evaluate(is_power) == 0 ? Expr() : unwrapped(it.left, period, domain);
    if (plain) add_conjuncts(is_power, conditions_);
    return plain;
  }

  // Narrows the box so that all hold, if `borders` then still leave most of it.
  bool require(Needs borders, const Needs& others, const Domain& domain) {
    const size_t guessed = borders.size();
    Needs needs = std::move(borders);
    needs.insert(needs.end(), others.begin(), others.end());
    for (size_t at = 0; at < needs.size(); ++at) {
      if (!domain.is_static(needs[at].to_expr())) return false;
      const auto least = bound(needs[at], domain, Side::Lower);
      if (!least || !can_limit(*least)) return false;
      if (at < guessed && guess_.usual_sign(*least) <= 0) return false;
      needs[at] = *least;
    }
    for (const Polynomial& need : needs) limit_by(need);
    return has_folded_ = true;
  }

  // Whether the launcher can work the value out, wherever the C might not.
  bool is_safe(const Polynomial& value) const {
    const Expr expr = value.to_expr();
    const Range unclamped{1 - INT64_MAX, INT64_MAX - 1};
    return outer_.is_parameter(expr) && without_traps(expr) == expr &&
           (small_.has(value) || unclamped.contains(Ranges().of(expr)));
  }

  bool can_limit(const Polynomial& need) const {
    const auto ramp = as_ramp(need, nest_);
    if (ramp) return is_safe(ramp->rest) && is_safe(Polynomial(ramp->slope));
    return is_safe(need) && need.as_constant().value_or(0) >= 0;
  }

  void limit_by(const Polynomial& need) {
    if (proves_nonnegative(need, outer_)) return;
    const auto ramp = as_ramp(need, nest_);
    if (!ramp) return add_conjuncts(at_most(0, need), conditions_);
    Limits& limits = box_[ramp->axis];
    const bool rises = ramp->slope.coefficient > 0;
    const Polynomial step = Polynomial(ramp->slope) * (rises ? 1 : -1);
    Polynomial limit = rises ? step - 1 - ramp->rest : step + ramp->rest;
    if (step != 1) {
      // Division rounds the wrong way only below zero.
      limit_by(step - 1);
      limits.begins.push_back({0, outer_});
      limit = Polynomial(simplify(without_traps(limit.to_expr() / step.to_expr())));
    }
    (rises ? limits.begins : limits.ends).push_back({limit, outer_});
  }

  const Nest& nest_;
  const BorderGuess guess_;
  Domain outer_;  // Inside the nest's loops.
  const VarSet assigned_;
  VarSet counters_;
  Ranges ranges_;
  SmallValues small_;
  Substitution values_;
  std::vector<Limits> box_;
  std::vector<Expr> conditions_;  // On parameters alone.
  bool has_folded_ = false;
  bool is_in_subscript_ = false;
};

}  // namespace

std::optional<Nest> interior_of(const Nest& nest) {
  if (nest.loops.empty() || !nest.is_rectangular()) return {};
  return Folder(nest).interior();
}

}  // namespace heddle
