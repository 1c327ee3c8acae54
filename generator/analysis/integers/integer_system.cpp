// The constraints reach isl as matrices, since its parser takes far longer than its solver.
#include "generator/analysis/integers/integer_system.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <isl/version.h>

#include <algorithm>
#include <memory>

#include "generator/target/thresholds/budgets.h"

namespace heddle {
namespace {

using namespace ir;

// A quotient by more stays a free unknown, so that no coefficient overflows.
constexpr int64_t largest_divisor = int64_t{1} << 48U;

isl_mat* matrix_of(isl_ctx* context, const std::vector<std::vector<int64_t>>& rows,
                   size_t columns) {
  isl_mat* matrix = isl_mat_alloc(context, rows.size(), columns);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const int64_t value = column < rows[row].size() ? rows[row][column] : 0;
      matrix = isl_mat_set_element_val(matrix, static_cast<int>(row), static_cast<int>(column),
                                       isl_val_int_from_si(context, value));
    }
  }
  return matrix;
}

}  // namespace

void IntegerSystem::require_nonnegative(const Polynomial& value) {
  always_.nonnegative.push_back(row_of(value));
}

void IntegerSystem::require_zero(const Polynomial& value) { always_.zero.push_back(row_of(value)); }

void IntegerSystem::require_any(const std::vector<std::vector<Polynomial>>& cases) {
  if (cases.size() == 1) {
    for (const Polynomial& value : cases.front()) require_nonnegative(value);
    return;
  }
  std::vector<Case> choice(cases.size());
  for (size_t at = 0; at < cases.size(); ++at) {
    for (const Polynomial& value : cases[at]) choice[at].nonnegative.push_back(row_of(value));
  }
  choices_.push_back(std::move(choice));
}

IntegerSystem::Row IntegerSystem::row_of(const Polynomial& value) {
  Row row;
  for (const auto& term : value.terms()) {
    const size_t column = term.factors.empty() ? 0 : 1 + unknown_for(term);
    row.resize(std::max(row.size(), column + 1));
    row[column] += term.coefficient;
  }
  return row;
}

size_t IntegerSystem::unknown_for(const Polynomial::Term& term) {
  const auto found =
      std::ranges::find_if(unknowns_, [&](const auto& known) { return known.same_factors(term); });
  const size_t unknown = found - unknowns_.begin();
  if (found == unknowns_.end()) {
    unknowns_.push_back(term);
    if (term.factors.size() == 1) define_division(term.factors.front());
  }
  return unknown;
}

void IntegerSystem::define_division(const Expr& factor) {
  const auto* it = factor.as<Binary>();
  const int64_t divisor = it ? constant_value(it->right).value_or(0) : 0;
  if (it && it->op == BinaryOp::Mod) {
    const Polynomial quotient(it->left / it->right);
    require_zero(Polynomial(it->left) - quotient * Polynomial(it->right) - Polynomial(factor));
    if (divisor == 0) divisions_.push_back(it->left / it->right);
  } else if (divisor > 0 && divisor <= largest_divisor && it->op == BinaryOp::Div) {
    // C truncates, so the remainder has the dividend's sign.
    const Polynomial dividend(it->left);
    const Polynomial remainder = dividend - Polynomial(Polynomial::Term{divisor, {factor}});
    choices_.push_back(
        {{.nonnegative = {row_of(dividend), row_of(remainder), row_of(divisor - 1 - remainder)}},
         {.nonnegative = {row_of(-1 - dividend), row_of(0 - remainder),
                          row_of(divisor - 1 + remainder)}}});
  }
}

// A quotient times a run-time divisor is one more unknown, but equal quotients give equal products.
void IntegerSystem::tie_equal_quotients() {
  for (size_t a = 0; a < divisions_.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const Expr divisor = divisions_[a].as<Binary>()->right;
      if (divisor != divisions_[b].as<Binary>()->right) continue;
      const Polynomial difference = Polynomial(divisions_[a]) - Polynomial(divisions_[b]);
      choices_.push_back({{.nonnegative = {row_of(-1 - difference)}},
                          {.nonnegative = {row_of(difference - 1)}},
                          {.zero = {row_of(difference * Polynomial(divisor))}}});
    }
  }
}

bool IntegerSystem::may_have_solution() && {
  tie_equal_quotients();
  const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> owner(isl_ctx_alloc(), isl_ctx_free);
  isl_ctx* context = owner.get();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, thresholds::dependence_operations);

  // Out of budget, each call frees its arguments and returns null.
  const auto space = [&] { return isl_space_set_alloc(context, 0, unknowns_.size()); };
  const auto set_of = [&](const Case& it) {
    return isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        space(), matrix_of(context, it.zero, unknowns_.size() + 1),
        matrix_of(context, it.nonnegative, unknowns_.size() + 1), isl_dim_cst, isl_dim_set,
        isl_dim_param, isl_dim_div));
  };
  isl_set* solutions = set_of(always_);
  for (const std::vector<Case>& choice : choices_) {
    isl_set* any = isl_set_empty(space());
    for (const Case& it : choice) any = isl_set_union(any, set_of(it));
    solutions = isl_set_intersect(solutions, any);
  }
  const bool is_empty = isl_set_is_empty(solutions) == isl_bool_true;
  isl_set_free(solutions);
  return !is_empty;
}

std::string linked_isl_version() { return isl_version(); }

}  // namespace heddle
