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

bool changes_memory(const Step& step) {
  return llvm::is_contained({"write", "put", "kill"}, step.word);
}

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
    if (step.word == "put" && !loads_later) {
      step.word = "write";
      step.operands.pop_back();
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
      for (const llvm::StringRef word : llvm::split(operand.text, ' ')) wanted.insert(word.str());
    }
    kept.push_back(std::move(step));
  }
  return {kept.rbegin(), kept.rend()};
}

// Says of a large branch only that it may touch anything, in the hope that it is seldom taken.
std::vector<Step> coarser(std::vector<Step> steps) {
  constexpr size_t least_steps = 8;
  size_t begin = 0, end = steps.size();
  std::vector<size_t> open;
  for (size_t at = 0; at < steps.size(); ++at) {
    if (steps[at].word == "if") open.push_back(at + 1);
    if (steps[at].word != "end") continue;
    const size_t size = at - open.back();
    if (size >= std::max(least_steps, steps.size() / 4) && size < end - begin)
      begin = open.back(), end = at;
    open.pop_back();
  }
  const llvm::ArrayRef<Step> dropped = llvm::ArrayRef(steps).slice(begin, end - begin);
  const auto has = [&](std::string_view word) {
    return llvm::any_of(dropped, [&](const Step& it) { return it.word == word; });
  };
  std::vector<Step> rest(steps.begin(), steps.begin() + static_cast<ptrdiff_t>(begin));
  rest.push_back(has("unseen") || has("over") || has("jump") || has("file") || has("iostream")
                     ? Step{"unseen"}
                     : Step{"write", {{}, {}}});
  if (has("listen")) rest.push_back({"listen", {{}, {}, {}}});
  llvm::append_range(rest, llvm::drop_begin(steps, end));
  return rest;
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
  const bool has_calls = llvm::any_of(steps, [](const Step& it) { return it.word == "call"; });
  for (std::vector<Step> all = steps;;) {
    std::vector<Step> needed = needed_steps(all, /*loads_in_loops=*/false);
    if (llvm::any_of(needed, [](const Step& it) { return is_load(it) && it.is_in_loop; }))
      needed = needed_steps(all, /*loads_in_loops=*/true);
    if (llvm::all_of(needed, is_control)) return {};
    if (auto announcement = spelled(needed, has_calls)) return std::move(*announcement);
    all = coarser(std::move(needed));
  }
}

std::optional<Announcement> Script::spelled(const std::vector<Step>& needed, bool has_calls) const {
  Announcement result;
  std::vector<std::string> words;
  std::map<std::string, std::string> renamed;
  const auto add_word = [&](const std::string& word) {
    if (word.starts_with('$') && !renamed.contains(word)) {
      renamed[word] = fmt::format("${}", result.arguments.size());
      result.arguments.push_back(arguments_[std::stoul(word.substr(1))]);
    }
    words.push_back(renamed.contains(word) ? renamed[word] : word.starts_with('@') ? "?" : word);
  };
  size_t registers = 0;
  bool is_standing = false;
  for (const Step& step : needed) {
    const bool stands = has_calls && !step.precedes_call && !is_control(step);
    if (!is_control(step) && stands != std::exchange(is_standing, stands))
      words.emplace_back("hold");
    result.standing_steps += stands ? 1 : 0;
    for (const Term& operand : step.operands) {
      result.is_vague |= !operand.is_known() && !is_control(step);
      for (const llvm::StringRef word : llvm::split(operand.text, ' ')) add_word(word.str());
    }
    if (!step.word.empty())
      words.emplace_back(is_load(step) && step.is_in_loop ? "look" : step.word);
    if (!step.result) continue;
    renamed[fmt::format("@{}", *step.result)] = fmt::format("@{}", registers);
    words.push_back(fmt::format("#{}", registers++));
  }
  result.script = llvm::join(words, " ");
  const bool fits = std::max(registers, result.arguments.size()) <= most_script_values &&
                    result.script.size() <= longest_script;
  return fits ? std::optional(result) : std::nullopt;
}

}  // namespace heddle::frontend
