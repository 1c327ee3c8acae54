#include "generator/analysis/integers/isl_notation.h"

#include <fmt/format.h>
#include <isl/options.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "generator/analysis/integers/bounds.h"

namespace heddle {
namespace {

using namespace ir;

Expr operation(isl_ast_expr_op_type type, const std::vector<Expr>& operands) {
  using enum BinaryOp;
  static const std::map<isl_ast_expr_op_type, BinaryOp> plain = {
      {isl_ast_expr_op_and, And},         {isl_ast_expr_op_and_then, And},
      {isl_ast_expr_op_or, Or},           {isl_ast_expr_op_or_else, Or},
      {isl_ast_expr_op_max, Max},         {isl_ast_expr_op_min, Min},
      {isl_ast_expr_op_add, Add},         {isl_ast_expr_op_sub, Sub},
      {isl_ast_expr_op_mul, Mul},         {isl_ast_expr_op_div, Div},
      {isl_ast_expr_op_pdiv_q, Div},      {isl_ast_expr_op_pdiv_r, Mod},
      {isl_ast_expr_op_zdiv_r, Mod},      {isl_ast_expr_op_eq, Equal},
      {isl_ast_expr_op_le, LessEqual},    {isl_ast_expr_op_lt, Less},
      {isl_ast_expr_op_ge, GreaterEqual}, {isl_ast_expr_op_gt, Greater}};
  Expr value = operands.front();
  if (const auto found = plain.find(type); found != plain.end()) {
    for (size_t at = 1; at < operands.size(); ++at)
      value = binary(found->second, value, operands[at]);
    return value;
  }
  if (type == isl_ast_expr_op_minus) return unary(UnaryOp::Negate, value);
  if (type == isl_ast_expr_op_fdiv_q) {
    const auto divisor = static_cast<uint64_t>(*constant_value(operands[1]));
    if (std::has_single_bit(divisor))
      return binary(ShiftRight, value, constant(int_type, std::countr_zero(divisor)));
    return select(less(value, constant(index_type, 0)), value - operands[1] + 1, value) /
           operands[1];
  }
  if (type != isl_ast_expr_op_select && type != isl_ast_expr_op_cond) throw Unfit{};
  return select(value, operands[1], operands[2]);
}

}  // namespace

std::optional<std::string> affine_text(const Polynomial& value, const std::vector<Var>& counters,
                                       const Domain& launcher, std::vector<Expr>& parameters) {
  std::string text = "0";
  for (const Polynomial::Term& term : value.terms()) {
    text += fmt::format(" + {}", term.coefficient);
    if (term.factors.empty()) continue;
    const Var* var = term.factors.size() == 1 ? as_variable(term.factors.front()) : nullptr;
    const auto counter = var ? std::ranges::find(counters, *var) : counters.end();
    if (counter != counters.end()) {
      text += fmt::format("*c{}", counter - counters.begin());
      continue;
    }
    const Expr product = Polynomial(Polynomial::Term{1, term.factors}).to_expr();
    if (!launcher.is_parameter(product)) return {};
    const auto found = std::ranges::find(parameters, without_traps(product));
    text += fmt::format("*p{}", found - parameters.begin());
    if (found == parameters.end()) parameters.push_back(without_traps(product));
  }
  return text;
}

std::optional<std::string> ordering_text(const Expr& low, const Expr& high, int gap,
                                         const std::vector<Var>& counters, const Domain& launcher,
                                         std::vector<Expr>& parameters) {
  const Binary* least = as_binary(high, BinaryOp::Min);
  const Binary* most = least ? nullptr : as_binary(low, BinaryOp::Max);
  if (!least && !most) {
    const auto text =
        affine_text(Polynomial(high) - Polynomial(low) - gap, counters, launcher, parameters);
    return text ? std::optional(*text + " >= 0") : std::nullopt;
  }
  const auto of_operand = [&](Expr Binary::* side) {
    return ordering_text(most ? most->*side : low, least ? least->*side : high, gap, counters,
                         launcher, parameters);
  };
  const auto left = of_operand(&Binary::left);
  const auto right = of_operand(&Binary::right);
  return left && right ? std::optional(*left + " and " + *right) : std::nullopt;
}

std::string name_list(char letter, size_t first, size_t end) {
  std::vector<std::string> names;
  for (size_t at = first; at < end; ++at) names.push_back(fmt::format("{}{}", letter, at));
  return fmt::to_string(fmt::join(names, ", "));
}

size_t number_in(const std::string& name) { return std::stoul(name.substr(1)); }

std::string with_parameters(size_t parameters, const std::string& relations) {
  return fmt::format("[{}] -> {{ {} }}", name_list('p', 0, parameters), relations);
}

Expr value_of(const isl::ast_expr& expr,
              const std::function<Expr(const std::string&)>& value_named) {
  if (expr.isa<isl::ast_expr_int>()) {
    const isl::val value = expr.as<isl::ast_expr_int>().val();
    if (value.abs().gt(INT32_MAX)) throw Unfit{};
    return constant(index_type, value.num_si());
  }
  if (expr.isa<isl::ast_expr_id>()) return value_named(expr.as<isl::ast_expr_id>().id().name());
  const auto it = expr.as<isl::ast_expr_op>();
  const auto operands = mapped(std::views::iota(0, static_cast<int>(it.n_arg())),
                               [&](int at) { return value_of(it.arg(at), value_named); });
  return operation(isl_ast_expr_op_get_type(it.get()), operands);
}

IslContext isl_with_budget(unsigned long operations) {
  IslContext context(isl_ctx_alloc(), isl_ctx_free);
  isl_ctx_set_max_operations(context.get(), operations);
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  return context;
}

}  // namespace heddle
