#include "generator/analysis/integer_system.h"

#include <fmt/core.h>
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/version.h>

#include <algorithm>
#include <memory>

namespace heddle {
namespace {

using namespace ir;

// Counted in isl's own operations, so that the answer is the same on every machine.
constexpr unsigned long operation_budget = 200'000;

}  // namespace

void IntegerSystem::require_nonnegative(const Polynomial& value) {
  constraints_.push_back(linear_text(value) + " >= 0");
}

void IntegerSystem::require_zero(const Polynomial& value) {
  constraints_.push_back(linear_text(value) + " = 0");
}

std::string IntegerSystem::linear_text(const Polynomial& value) {
  std::string text = "0";
  for (const auto& term : value.terms()) {
    text += fmt::format(" + {}", term.coefficient);
    if (!term.factors.empty()) text += "*" + unknown_for(term);
  }
  return text;
}

std::string IntegerSystem::unknown_for(const Polynomial::Term& term) {
  const auto found =
      std::ranges::find_if(unknowns_, [&](const auto& known) { return known.same_factors(term); });
  std::string name = fmt::format("x{}", found - unknowns_.begin());
  if (found == unknowns_.end()) {
    unknowns_.push_back(term);
    if (term.factors.size() == 1) define_division(name, term.factors.front());
  }
  return name;
}

void IntegerSystem::define_division(const std::string& unknown, const Expr& factor) {
  const auto* it = factor.as<Binary>();
  const int64_t divisor = it ? constant_value(it->right).value_or(0) : 0;
  if (it && it->op == BinaryOp::Mod) {
    const Polynomial quotient(it->left / it->right);
    require_zero(Polynomial(it->left) - quotient * Polynomial(it->right) - Polynomial(factor));
    if (divisor == 0) divisions_.push_back(it->left / it->right);
  } else if (divisor > 0 && it->op == BinaryOp::Div) {
    // C truncates, so the remainder has the dividend's sign.
    const std::string dividend = linear_text(Polynomial(it->left));
    constraints_.push_back(fmt::format(
        "(({0} >= 0 and 0 <= {0} - {1}*{2} < {1}) or ({0} < 0 and -{1} < {0} - {1}*{2} <= 0))",
        dividend, divisor, unknown));
  }
}

// A quotient times a run-time divisor is one more unknown, but equal quotients give equal products.
void IntegerSystem::tie_equal_quotients() {
  for (size_t a = 0; a < divisions_.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const Expr divisor = divisions_[a].as<Binary>()->right;
      if (divisor != divisions_[b].as<Binary>()->right) continue;
      const Polynomial difference = Polynomial(divisions_[a]) - Polynomial(divisions_[b]);
      const std::string quotients = linear_text(difference);
      const std::string products = linear_text(difference * Polynomial(divisor));
      constraints_.push_back(fmt::format("({0} < 0 or {0} > 0 or {1} = 0)", quotients, products));
    }
  }
}

bool IntegerSystem::may_have_solution() && {
  tie_equal_quotients();
  std::string text = "{ [";
  for (size_t at = 0; at < unknowns_.size(); ++at) text += fmt::format("{}x{}", at ? ", " : "", at);
  text += "] : 0 = 0";
  for (const std::string& constraint : constraints_) text += " and " + constraint;
  text += " }";

  const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> context(isl_ctx_alloc(), isl_ctx_free);
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), operation_budget);
  const std::unique_ptr<isl_set, decltype(&isl_set_free)> solutions(
      isl_set_read_from_str(context.get(), text.c_str()), isl_set_free);
  return isl_set_is_empty(solutions.get()) != isl_bool_true;
}

std::string linked_isl_version() { return isl_version(); }

}  // namespace heddle
