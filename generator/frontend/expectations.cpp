#include "generator/frontend/expectations.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "generator/support/errors.h"
#include "ir/names.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Leaves room to add one.
constexpr int64_t largest_number = int64_t{1} << 62;

std::string read_one(llvm::StringRef text, std::vector<Expectation>& all) {
  static const llvm::Regex comparison("^([^-<=> 0-9][^-<=> ]*) *(<=|>=|==|<|>) *(-?) *([0-9].*)$");
  llvm::SmallVector<llvm::StringRef> parts;
  int64_t number = 0;
  if (!comparison.match(text, &parts) || parts[4].getAsInteger(0, number) ||
      number > largest_number) {
    return fmt::format("needs a name, one of < <= == >= >, and a whole number, not '{}'",
                       text.str());
  }
  if (!parts[3].empty()) number = -number;
  auto it = std::ranges::find(all, parts[1].str(), &Expectation::name);
  if (it == all.end()) it = all.insert(it, {parts[1].str()});
  const llvm::StringRef op = parts[2];
  if (op[0] != '<') it->least = std::max(it->least.value_or(INT64_MIN), number + (op == ">"));
  if (op[0] != '>') it->most = std::min(it->most.value_or(INT64_MAX), number - (op == "<"));
  if (!it->least || !it->most || it->least <= it->most) return {};
  return fmt::format("leaves no value for '{}'", it->name);
}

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

std::string read_expectations(std::string_view text, std::vector<Expectation>& all) {
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    if (std::string fault = read_one(part.trim(), all); !fault.empty()) return fault;
  }
  return text.empty() ? read_one(text, all) : "";
}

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
