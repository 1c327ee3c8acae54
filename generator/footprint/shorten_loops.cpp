#include "generator/footprint/shorten_loops.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "generator/footprint/reports.h"
#include "ir/rewrite.h"

namespace heddle::footprint {
namespace {

using namespace ir;

// How a value changes with the counter. Each kind includes those before it.
enum class Trend : uint8_t { Constant, Linear, Monotonic, Unknown };

Trend binary_trend(BinaryOp op, Trend left, Trend right) {
  const Trend most = std::max(left, right);
  const bool one_constant = std::min(left, right) == Trend::Constant;
  const Trend bent = std::max(most, Trend::Monotonic);
  switch (op) {
    case BinaryOp::Add:
    case BinaryOp::Sub: return one_constant || most == Trend::Linear ? most : Trend::Unknown;
    case BinaryOp::Mul: return one_constant ? most : Trend::Unknown;
    case BinaryOp::Min:
    case BinaryOp::Max: return one_constant ? bent : Trend::Unknown;
    case BinaryOp::Div:
    case BinaryOp::ShiftRight: return right == Trend::Constant ? bent : Trend::Unknown;
    default: return Trend::Unknown;
  }
}

// The trends of the values in a loop's body, given that its iterations all take the same path.
class Trends {
 public:
  explicit Trends(const ForLoop& loop) : of_var_{{loop.counter.name, Trend::Linear}} {
    for (std::map<std::string, Trend> before; before != of_var_;) {
      before = of_var_;
      visit_stmts(loop.body, [&](const Stmt& stmt) { learn(stmt); });
    }
  }

  Trend of(const Expr& expr) const {
    if (const auto* var = expr.as<Var>()) return of(*var);
    const auto* cell = expr.as<Load>();
    std::vector<Trend> operands;
    if (cell) operands.push_back(of(cell->array));
    for (const Expr& operand : operands_of(expr)) operands.push_back(of(operand));
    if (std::ranges::all_of(operands, [](Trend it) { return it == Trend::Constant; })) {
      return Trend::Constant;
    }
    // Only signed arithmetic is known not to wrap.
    return expr.type().is_signed() ? combine(expr, operands) : Trend::Unknown;
  }

 private:
  static Trend combine(const Expr& expr, const std::vector<Trend>& operands) {
    if (const auto* it = expr.as<Binary>()) return binary_trend(it->op, operands[0], operands[1]);
    if (expr.as<Unary>()) return operands[0];  // Both -x and ~x are linear in x.
    if (const auto* it = expr.as<Cast>(); it && holds_all_values(expr.type(), it->operand.type())) {
      return operands[0];
    }
    if (expr.as<Select>() && operands[0] == Trend::Constant) {
      return std::max(operands[1], operands[2]);
    }
    return Trend::Unknown;
  }

  Trend of(const Var& var) const {
    const auto found = of_var_.find(var.name);
    return found == of_var_.end() ? Trend::Constant : found->second;
  }

  void learn(const Stmt& stmt) {
    for (const Expr& operand : operands_of(stmt)) {
      if (const auto it = as_definition(stmt)) raise(it->var, of(operand));
      if (const auto* it = stmt.as<Store>(); it && of(operand) != Trend::Constant) {
        raise(it->array, Trend::Unknown);
      }
    }
  }

  void raise(const Var& var, Trend trend) { of_var_[var.name] = std::max(of(var), trend); }

  std::map<std::string, Trend> of_var_;
};

bool ends_suffice(const ForLoop& loop) {
  const Trends trends(loop);
  bool suffice = true;
  visit_stmts(loop.body, [&](const Stmt& stmt) {
    if (const auto report = as_report(stmt)) {
      suffice &= trends.of(report->pointer) == Trend::Constant &&
                 trends.of(report->subscript) != Trend::Unknown;
    } else if (!bodies_of(stmt).empty()) {
      for (const Expr& control : operands_of(stmt)) {
        suffice &= trends.of(control) == Trend::Constant;
      }
    }
  });
  return suffice;
}

// A loop of two iterations, where two copies of the body would double the code at every level.
Stmt only_ends(const ForLoop& loop, const SourceLocation& location, Names& names) {
  const Var is_last = names.derived(loop.counter, "is_last", index_type);
  const Expr zero = constant(index_type, 0);
  const Expr counter = select(binary(BinaryOp::Equal, is_last, zero), loop.begin, loop.end - 1);
  const Block body = concat({{make(Declare{loop.counter, counter}, location)}, loop.body});
  const Stmt ends = make(ForLoop{is_last, zero, constant(index_type, 2), body}, location);
  return make(IfThenElse{less(loop.begin, loop.end), {ends}}, location);
}

}  // namespace

Block shorten_loops(const Block& sliced, Names& names) {
  return rewrite_stmts(sliced, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (loop && loop->binding == Binding::Parallel && ends_suffice(*loop))
      return {only_ends(*loop, stmt.location(), names)};
    return {loop ? with_binding(stmt, Binding::Serial) : stmt};
  });
}

}  // namespace heddle::footprint
