#include "generator/parallelize/reductions/free_ties.h"

#include <algorithm>
#include <array>

#include "generator/analysis/reduce_ops.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Has the same value at both zeros.
bool is_blind(const Call& call) {
  constexpr auto blind = std::to_array(
      {Intrinsic::Exp, Intrinsic::Exp2, Intrinsic::Log, Intrinsic::Log2, Intrinsic::Fabs});
  return std::ranges::count(blind, call.intrinsic) > 0;
}

class ZeroTracer {
 public:
  bool shows(const Var& result, const Block& body) {
    unsure_ = {{result.name, result}};
    for (size_t known = 0; known != unsure_.size();) {
      known = unsure_.size();
      visit_stmts(body, [&](const Stmt& stmt) { trace(stmt); });
    }
    return shows_;
  }

 private:
  void trace(const Stmt& stmt) {
    if (!any_unsure(operands_of(stmt))) return;
    const auto* reduce = stmt.as<Reduce>();
    std::vector<Expr> targets = reduce ? reduce->cells : std::vector<Expr>{};
    if (const auto it = as_definition(stmt)) targets = {it->var};
    shows_ |= targets.empty();
    for (const Expr& target : targets) {
      const Var* var = target.as<Var>();
      shows_ |= !var;
      if (var && var->type.is_float()) unsure_.emplace(var->name, *var);
    }
  }

  bool any_unsure(const std::vector<Expr>& values) {
    return std::ranges::count_if(values, [&](const Expr& it) { return is_unsure(it); }) > 0;
  }

  // Whether it may be a zero of the other sign.
  bool is_unsure(const Expr& expr) {
    if (const auto* var = expr.as<Var>()) return unsure_.contains(var->name);
    if (!any_unsure(operands_of(expr))) return false;
    if (const auto* it = as_binary(expr, BinaryOp::Div))
      shows_ |= uses_any(it->right, unsure_) && is_unsure(it->right);
    if (expr.as<Call>()) shows_ |= !is_blind(*expr.as<Call>());
    return !expr.as<Call>() && expr.type().is_float();
  }

  VarSet unsure_;
  bool shows_ = false;
};

}  // namespace

Block with_free_ties(const Block& body) {
  return edit_stmts<Reduce>(body, [&](Reduce& reduce) {
    const Var* result = reduce.cells.front().as<Var>();
    const bool has_key = is_selection(reduce.op) && reduce.op < ReduceOp::Last;
    if (has_key && result && reduce.cells.size() == 1 && !ZeroTracer().shows(*result, body))
      reduce.order = constant(index_type, 0);
  });
}

}  // namespace heddle
