#include "generator/frontend/expectations.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle {
namespace {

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

}  // namespace

std::string read_expectations(std::string_view text, std::vector<Expectation>& all) {
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    if (std::string fault = read_one(part.trim(), all); !fault.empty()) return fault;
  }
  return text.empty() ? read_one(text, all) : "";
}

}  // namespace heddle
