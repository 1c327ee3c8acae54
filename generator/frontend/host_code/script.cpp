#include "generator/frontend/host_code/script.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>
#include <set>

namespace heddle::frontend {
namespace {

constexpr size_t longest_term = 32;
// The runtime has room for as many of each; see templates/runtime/announcements.h.
constexpr size_t most_script_values = 64;
// Beyond it, compilers warn of the string.
constexpr size_t longest_script = 4000;

std::optional<int64_t> folded(std::string_view word, int64_t left, int64_t right) {
  int64_t value = 0;
  if (word == "+" && llvm::AddOverflow(left, right, value) == 0) return value;
  if (word == "-" && llvm::SubOverflow(left, right, value) == 0) return value;
  if (word == "*" && llvm::MulOverflow(left, right, value) == 0) return value;
  if (word == "/" && right > 0) return left / right;
  if (word == "<") return left < right;
  if (word == "=") return left == right;
  if (word == ".." && left == right) return left;
  return std::nullopt;
}

bool is_load(const Step& step) { return step.word == "get"; }

bool changes_memory(const Step& step) { return step.word == "write" || step.word == "kill"; }

bool is_control(const Step& step) {
  return llvm::is_contained({"", "if", "end", "maybe", "call", "batch"}, step.word);
}

// Goes backwards, so that it knows which values are wanted.
std::vector<Step> needed_steps(const std::vector<Step>& all, bool loads_in_loops) {
  std::set<std::string> wanted;
  std::vector<Step> kept;
  bool loads_later = false;
  for (Step step : llvm::reverse(all)) {
    if (step.result && !wanted.contains(fmt::format("@{}", *step.result))) {
      if (!is_load(step) || step.is_quiet) continue;
      step.word = "read";
      step.operands.back() = Term::of(std::abs(*step.operands.back().constant));
      step.result.reset();
    }
    const bool may_spoil_load =
        changes_memory(step) && (loads_later || (step.is_in_loop && loads_in_loops));
    if (step.is_quiet && !step.result && !may_spoil_load) continue;
    if (step.word == "call" || (step.word == "maybe" && llvm::all_of(kept, is_control))) continue;
    if (step.word == "if" && kept.back().word == "end") {
      kept.pop_back();
      continue;
    }
    loads_later |= is_load(step) || step.word == "text";
    for (const Term& operand : step.operands) {
      for (const llvm::StringRef word : llvm::split(operand.text, ' '))
        wanted.insert(word.str());
    }
    kept.push_back(std::move(step));
  }
  return {kept.rbegin(), kept.rend()};
}

}  // namespace

Term Script::argument(const std::string& text) {
  if (!llvm::is_contained(arguments_, text)) arguments_.push_back(text);
  return {fmt::format("${}", llvm::find(arguments_, text) - arguments_.begin())};
}

Term Script::apply(std::string_view word, const Term& left, const Term& right) {
  if (left.constant && right.constant) {
    if (const auto value = folded(word, *left.constant, *right.constant)) return Term::of(*value);
  }
  const int64_t identity = word == "*" || word == "/" ? 1 : 0;
  if (llvm::is_contained({"+", "-", "*", "/"}, word) && right.constant == identity) return left;
  if ((word == "+" || word == "*") && left.constant == identity) return right;
  const bool is_bounded = right.is_known() && (word == "%" || word == "&");
  if (!right.is_known() || (!left.is_known() && !is_bounded))
    return word == "<" || word == "=" ? Term::either_truth() : Term{};
  return named_if_long({fmt::format("{} {} {}", left.text, right.text, word),
                        {},
                        left.is_range || right.is_range || !left.is_known() || word == ".."});
}

Term Script::converted(const Term& value, Width width) {
  const auto bits = static_cast<unsigned>(8 * std::abs(width));
  if (bits == 64) return value;
  if (!value.constant) return apply("as", value, Term::of(width));
  const auto word = static_cast<uint64_t>(*value.constant);
  return Term::of(width < 0 ? llvm::SignExtend64(word, bits)
                            : static_cast<int64_t>(word & llvm::maxUIntN(bits)));
}

Term Script::natural(const Term& value) {
  return value.constant.value_or(-1) >= 0 ? value : apply("as", value, Term::of(8));
}

Term Script::selected(const Term& truth, const Term& if_true, const Term& if_false) {
  if (truth.constant) return *truth.constant != 0 ? if_true : if_false;
  if (if_true == if_false) return if_true;
  if (!if_true.is_known() || !if_false.is_known()) return {};
  return named_if_long({fmt::format("{} {} {} :", truth.text, if_true.text, if_false.text),
                        {},
                        truth.is_range || if_true.is_range || if_false.is_range});
}

Term Script::result_of(Step step) {
  step.result = registers_++;
  add(std::move(step));
  return {fmt::format("@{}", *steps.back().result)};
}

Term Script::named_if_long(Term term) {
  if (term.text.size() > longest_term) term.text = result_of({"", {term}}).text;
  return term;
}

Announcement Script::finished() const {
  std::vector<Step> needed = needed_steps(steps, /*loads_in_loops=*/false);
  if (llvm::any_of(needed, [](const Step& it) { return is_load(it) && it.is_in_loop; }))
    needed = needed_steps(steps, /*loads_in_loops=*/true);
  if (llvm::all_of(needed, is_control)) return {};

  const bool has_calls = llvm::any_of(steps, [](const Step& it) { return it.word == "call"; });
  Announcement result;
  std::vector<std::string> words;
  std::map<std::string, std::string> renamed;
  size_t registers = 0;
  bool is_standing = false;
  for (const Step& step : needed) {
    const bool stands = has_calls && !step.precedes_call && !is_control(step);
    if (!is_control(step) && stands != std::exchange(is_standing, stands))
      words.emplace_back("hold");
    result.standing_steps += stands ? 1 : 0;
    for (const Term& operand : step.operands) {
      result.is_vague |= !operand.is_known() && !is_control(step);
      for (const llvm::StringRef word : llvm::split(operand.text, ' ')) {
        if (word.starts_with("$") && !renamed.contains(word.str())) {
          renamed[word.str()] = fmt::format("${}", result.arguments.size());
          result.arguments.push_back(arguments_[std::stoul(word.substr(1).str())]);
        }
        words.push_back(renamed.contains(word.str()) ? renamed[word.str()] : word.str());
      }
    }
    if (!step.word.empty())
      words.emplace_back(is_load(step) && step.is_in_loop ? "look" : step.word);
    if (!step.result) continue;
    renamed[fmt::format("@{}", *step.result)] = fmt::format("@{}", registers);
    words.push_back(fmt::format("#{}", registers++));
  }
  result.script = llvm::join(words, " ");
  if (std::max(registers, result.arguments.size()) <= most_script_values &&
      result.script.size() <= longest_script)
    return result;
  return {has_calls ? "hold ? ? write" : "? ? write", {}, has_calls ? 1U : 0U, true};
}

}  // namespace heddle::frontend
