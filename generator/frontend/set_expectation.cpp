#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

#include "generator/frontend/expectations.h"
#include "generator/support/errors.h"
#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Nothing if no value of the variable's type meets the expectation.
std::optional<std::vector<Expr>> conditions_on(const Var& var, const Expectation& it) {
  const auto is_outside = [&](int64_t value) {
    return wrap_to(var.type, value) != value || (value < 0 && !var.type.is_signed());
  };
  const Expr value =
      var.type.element_bytes() < int_type.element_bytes() ? cast(int_type, var) : var;
  std::vector<Expr> conditions;
  for (const auto& [bound, op] :
       {std::pair(it.least, BinaryOp::GreaterEqual), std::pair(it.most, BinaryOp::LessEqual)}) {
    if (!bound) continue;
    if (is_outside(*bound) && (*bound > 0) == (op == BinaryOp::GreaterEqual)) return {};
    const bool is_trivial = *bound == 0 && op == BinaryOp::GreaterEqual && !var.type.is_signed();
    if (is_outside(*bound) || is_trivial) continue;
    conditions.push_back(binary(op, value, constant(value.type(), *bound)));
  }
  if (it.least && it.least == it.most)
    conditions = {binary(BinaryOp::Equal, value, constant(value.type(), *it.least))};
  return conditions;
}

std::string sizes_of(std::span<Function* const> functions) {
  std::set<std::string> names;
  for (const Function* function : functions) {
    for (const Parameter& it : function->parameters) {
      if (it.var.type.is_integer()) names.insert(stem_of(it.var.name));
    }
  }
  return names.empty() ? "it has no integer parameter"
                       : fmt::format("choose from {}", fmt::join(names, ", "));
}

}  // namespace

std::optional<Diagnostic> set_expectation(const Expectation& it,
                                          std::span<Function* const> functions, bool may_use) {
  bool is_used = false;
  std::string fault = "is no parameter of the translated code; " + sizes_of(functions);
  for (Function* function : functions) {
    for (const Parameter& parameter : function->parameters) {
      const Var& var = parameter.var;
      if (stem_of(var.name) != it.name) continue;
      const auto conditions = var.type.is_integer() ? conditions_on(var, it) : std::nullopt;
      if (!conditions) {
        fault = var.type.is_integer() ? "has a type with no such value" : "is no integer";
        may_use = false;
        continue;
      }
      std::erase_if(function->expected, [&](const Expr& earlier) { return uses(earlier, var); });
      llvm::append_range(function->expected, *conditions);
      is_used = true;
    }
  }
  if (is_used || may_use) return {};
  return error_at(
      it.location, "bad-expectation",
      fmt::format("'{}' in '{}' {}", it.name, it.location.file ? "expect" : "--expect", fault));
}

}  // namespace heddle
