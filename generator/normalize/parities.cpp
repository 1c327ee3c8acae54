#include "generator/normalize/parities.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/meanings.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/analysis/integers/small_values.h"
#include "ir/expr.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Expr low_bit(const Expr& value) { return binary(BinaryOp::BitAnd, value, index_constant(1)); }

// Variables and a number, whose sum is odd exactly if the value is.
std::optional<Polynomial> parity_terms(const Expr& value) {
  if (!value.type().is_integer()) return {};
  if (const auto number = constant_value(value)) return *number & 1;
  if (value.as<Var>()) return Polynomial(cast(index_type, value));
  if (const auto* it = value.as<Cast>()) return parity_terms(it->operand);
  if (const Binary* it = as_parity(value)) return parity_terms(it->left);
  const auto* it = value.as<Binary>();
  const auto left = it ? parity_terms(it->left) : std::nullopt;
  const auto right = left ? parity_terms(it->right) : std::nullopt;
  if (!right) return {};
  if (it->op == BinaryOp::Mul && (left->degree() == 0 || right->degree() == 0))
    return *left * *right;
  if (it->op != BinaryOp::Add && it->op != BinaryOp::Sub && it->op != BinaryOp::BitXor) return {};
  Polynomial odd;
  for (const Polynomial sum = *left + *right; const Polynomial::Term& term : sum.terms())
    odd = odd + Polynomial(Polynomial::Term{term.coefficient & 1, term.factors});
  return odd;
}

class Parities {
 public:
  Parities(const Block& block, Names& names) : names_(names) {
    visit_stmts(block, [&](const Stmt& stmt) {
      const auto* loop = stmt.as<ForLoop>();
      if (!loop) return;
      small_.learn_from(*loop);
      ranges_.assume(loop->counter, {ranges_.of(loop->begin).low, ranges_.of(loop->end).high - 1});
    });
  }

  // An unsigned parity in an index, and the small sum around it, as signed arithmetic.
  Expr opened(const Expr& expr) const {
    const auto* widened = expr.as<Cast>();
    if (!widened || expr.type() != index_type || widened->operand.type().is_signed()) return expr;
    const Expr& value = widened->operand;
    if (const auto terms = as_parity(value) ? parity_terms(value) : std::nullopt)
      return parity_of(*terms);
    const auto* it = value.as<Binary>();
    if (!it || (it->op != BinaryOp::Add && it->op != BinaryOp::Sub) ||
        (!as_parity(it->left) && !as_parity(it->right)) || Ranges().of(value).high > INT32_MAX)
      return expr;
    return simplify(
        binary(it->op, opened(cast(index_type, it->left)), opened(cast(index_type, it->right))));
  }

  Stmt stepped(const Stmt& stmt) const {
    const auto* loop = stmt.as<ForLoop>();
    const auto* branch = loop && !loop->body.empty() ? loop->body.back().as<IfThenElse>() : nullptr;
    const auto is_declaration = [](const Stmt& it) { return it.as<Declare>() != nullptr; };
    if (!branch || !branch->else_body.empty() || branch->role != BranchRole::Plain ||
        !std::all_of(loop->body.begin(), loop->body.end() - 1, is_declaration) ||
        !small_.has(Polynomial(loop->end - loop->begin)) || exits_early(loop->body))
      return stmt;
    VarSet changed = declared_vars(loop->body);
    changed.merge(assigned_vars(loop->body));
    std::vector<Expr> tests;
    add_conjuncts(branch->condition, tests);
    for (Expr& test : tests) {
      const auto [even, rest] = evenness_in(test);
      const auto terms = even ? parity_terms(even) : std::nullopt;
      if (!terms || !terms->uses(loop->counter) || uses_any(even + loop->begin, changed)) continue;
      const auto at_begin = parity_terms(substitute(even, {{loop->counter.name, loop->begin}}));
      if (!at_begin) continue;
      test = rest;
      const Var trip = names_.derived(loop->counter, "trip", index_type);
      const Expr start = simplify(loop->begin + parity_of(*at_begin));
      Block body = loop->body;
      body.back() = make(IfThenElse{all_of(tests), branch->then_body}, body.back().location());
      body = substitute(body, {{loop->counter.name, start + Expr(trip) * 2}});
      return make(ForLoop{trip,
                          index_constant(0),
                          collect_terms(loop->end - start + 1) / 2,
                          simplify(body),
                          loop->binding,
                          {},
                          /*counts_trips=*/true},
                  stmt.location());
    }
    return stmt;
  }

 private:
  // A large term would overflow the sum.
  Expr parity_of(const Polynomial& terms) const {
    Polynomial sum;
    for (const Polynomial::Term& term : terms.terms()) {
      const Polynomial it(term);
      sum = sum + (small_.has(it) ? it : Polynomial(low_bit(it.to_expr())));
    }
    return simplify(low_bit(sum.to_expr()));
  }

  // A test as "this value is even" and a rest. Null if it says no such thing.
  struct Evenness {
    Expr value, rest;
  };

  Evenness evenness_in(const Expr& test, bool holds = true) const {
    if (const auto* it = test.as<Unary>()) return evenness_in(it->operand, !holds);
    const auto* it = test.as<Binary>();
    if (!it || (it->op != BinaryOp::Equal && it->op != BinaryOp::NotEqual)) return {};
    const bool is_first = as_parity(it->left) != nullptr;
    const Expr& parity = is_first ? it->left : it->right;
    const Expr& other = is_first ? it->right : it->left;
    if (!as_parity(parity)) return {};
    const auto is_bit = [&](const Expr& value) { return Range{0, 1}.contains(ranges_.of(value)); };
    const bool is_exact = constant_value(other) == 0 || (is_bit(parity) && is_bit(other));
    const bool are_equal = (it->op == BinaryOp::Equal) == holds;
    if (is_exact) return {parity + other + (are_equal ? 0 : 1), constant(bool_type, 1)};
    if (!are_equal) return {};
    const Expr rest = is_bit(parity)
                          ? less(cast(Type{Scalar::U64}, other), constant(Type{Scalar::U64}, 2))
                          : binary(BinaryOp::Equal, parity, other);
    return {parity + other, rest};
  }

  Names& names_;
  SmallValues small_;
  Ranges ranges_;
};

}  // namespace

Block with_plain_parities(const Block& block, Names& names) {
  const Parities parities(block, names);
  return rewrite_stmts(rewrite_exprs(block, [&](const Expr& it) { return parities.opened(it); }),
                       [&](const Stmt& stmt) { return Block{parities.stepped(stmt)}; });
}

}  // namespace heddle
