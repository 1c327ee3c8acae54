// What a host statement is going to do to memory, as a postfix text that the runtime works through
// before the statement runs. templates/runtime/announcements.h says what each word means.
//
//   printf("%d", a[i]);    =>    "$0 $1 4 * + 4 read", a, i
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::frontend {

// An integer or an address, for the runtime to work out.
struct Term {
  std::string text = "?";
  std::optional<int64_t> constant;
  bool is_range = false;  // Only its bounds will be known.

  static Term of(int64_t value) { return {std::to_string(value), value}; }
  static Term either_truth() { return {"0 1 ..", {}, true}; }

  bool is_known() const { return text != "?"; }
  bool operator==(const Term& other) const { return text == other.text; }
};

// The bytes of an integer, negated if it is signed.
using Width = int;

struct Step {
  std::string_view word;
  std::vector<Term> operands;
  std::optional<size_t> result;  // The register that it sets.
  // On memory that is never left on the device. It matters only to the values of loads.
  bool is_quiet = false;
  bool is_in_loop = false;
  bool precedes_call = false;  // It is surely over when the statement's one call begins.
};

struct Announcement {
  std::string script;  // Empty if there is nothing to say.
  std::vector<std::string> arguments;
  size_t standing_steps = 0;  // Those that the runtime repeats after each call of seen code.
  bool is_vague = false;      // It may have to settle all that is held.
};

class Script {
 public:
  Term argument(const std::string& text);

  // `word` is an operator of the script.
  Term apply(std::string_view word, const Term& left, const Term& right);
  Term negation(const Term& truth) { return apply("=", truth, Term::of(0)); }
  Term converted(const Term& value, Width width);
  // Scripts take every value for signed, and so know nothing of a larger unsigned one.
  Term natural(const Term& value);
  Term selected(const Term& truth, const Term& if_true, const Term& if_false);

  void add(Step step) { steps.push_back(std::move(step)); }
  // Adds a step that gives a value.
  Term result_of(Step step);

  // Without the steps that have no bearing.
  Announcement finished() const;

  std::vector<Step> steps;

 private:
  Term named_if_long(Term term);
  // Nothing if it is too long.
  std::optional<Announcement> spelled(const std::vector<Step>& needed, bool has_calls) const;

  std::vector<std::string> arguments_;
  size_t registers_ = 0;
};

}  // namespace heddle::frontend
