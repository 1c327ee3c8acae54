// The options of verify, bench and tune. heddle checks them with this too, before it builds.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "subject.h"

namespace heddle_trial {

using Number = long double;  // Holds any scalar exactly.

struct BadRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Works out a formula of numbers, names, brackets and + - * /.
class Formula {
 public:
  using Lookup = std::function<Number(const std::string& name)>;

  static Number value(const std::string& text, const Lookup& lookup) {
    Formula formula(text, lookup);
    const Number result = formula.sum();
    if (!formula.takes('\0')) formula.fail();
    return result;
  }

 private:
  Formula(const std::string& text, const Lookup& lookup)
      : text_(text), at_(text.c_str()), lookup_(lookup) {}

  [[noreturn]] void fail() const {
    throw BadRequest("'" + text_ + "' is neither a number nor a formula such as 2*n+1");
  }

  bool takes(char sign) {
    while (*at_ == ' ') ++at_;
    if (*at_ != sign) return false;
    ++at_;
    return true;
  }

  Number sum() {
    for (Number result = product();;) {
      const bool adds = takes('+');
      if (!adds && !takes('-')) return result;
      result += adds ? product() : -product();
    }
  }

  Number product() {
    for (Number result = factor();;) {
      const bool multiplies = takes('*');
      if (!multiplies && !takes('/')) return result;
      result = multiplies ? result * factor() : result / factor();
    }
  }

  Number factor() {
    if (takes('-')) return -factor();
    if (takes('(')) {
      const Number inner = sum();
      if (!takes(')')) fail();
      return inner;
    }
    const char* start = at_;
    if (std::isalpha(static_cast<unsigned char>(*at_)) != 0 || *at_ == '_') {
      while (std::isalnum(static_cast<unsigned char>(*at_)) != 0 || *at_ == '_') ++at_;
      return lookup_(std::string(start, at_));
    }
    char* end = nullptr;
    const Number number = std::strtold(start, &end);
    if (end == start) fail();
    at_ = end;
    return number;
  }

  const std::string& text_;
  const char* at_;
  const Lookup& lookup_;
};

// What the user says of one parameter: `--range ids=0:n`.
struct Pin {
  std::string option;
  std::string name;
  std::string value;
  std::string end;  // Of a range.
};

struct Request {
  std::vector<Pin> pins;
  std::string only_case;  // "saxpy:17"
  uint64_t seed = 0;
  double seconds = 240;
  std::string output = "heddle.tuning";
  // The command that gives this run again, before and after the place for another option.
  std::string command;
  std::string command_end;

  // The last one given.
  const Pin* find(const std::string& option, const std::string& name) const {
    const auto found = std::find_if(pins.rbegin(), pins.rend(), [&](const Pin& pin) {
      return pin.option == option && pin.name == name;
    });
    return found == pins.rend() ? nullptr : &*found;
  }
};

inline Pin read_pin(const std::string& option, const std::string& text) {
  const size_t equals = text.find('=');
  const size_t colon = option == "--range" ? text.find(':') : text.size();
  if (equals == 0 || equals == std::string::npos || colon == std::string::npos || colon < equals) {
    throw BadRequest("'" + option + "' takes " +
                     (option == "--range" ? "NAME=LOW:END" : "NAME=VALUE") + ", not '" + text +
                     "'");
  }
  return {option, text.substr(0, equals), text.substr(equals + 1, colon - equals - 1),
          text.substr(std::min(colon + 1, text.size()))};
}

inline uint64_t read_count(const std::string& option, const std::string& text) {
  if (text.empty() || text.size() > 18 ||
      text.find_first_not_of("0123456789") != std::string::npos) {
    throw BadRequest("'" + option + "' needs a whole number, not '" + text + "'");
  }
  return std::stoull(text);
}

inline void apply(const std::string& option, const std::string& value, Request& request) {
  if (option == "--arg" || option == "--range" || option == "--size" || option == "--shift") {
    request.pins.push_back(read_pin(option, value));
  } else if (option == "--case") {
    if (value.find(':') == std::string::npos) throw BadRequest("'--case' takes FUNCTION:NUMBER");
    read_count(option, value.substr(value.find(':') + 1));
    request.only_case = value;
  } else if (option == "--seed") {
    request.seed = read_count(option, value);
  } else if (option == "--seconds") {
    request.seconds = static_cast<double>(read_count(option, value));
  } else if (option == "-o") {
    request.output = value;
  } else if (option == "--repeat-with") {
    request.command = value;
  } else if (option == "--repeat-flags") {
    request.command_end = " -- " + value;
  } else {
    throw BadRequest("unknown option '" + option + "'");
  }
}

inline Request read_request(const std::vector<std::string>& words) {
  Request request;
  for (size_t at = 0; at < words.size(); at += 2) {
    if (at + 1 == words.size()) throw BadRequest("'" + words[at] + "' is no option with a value");
    apply(words[at], words[at + 1], request);
  }
  return request;
}

// As much of a function as its pins are checked against.
struct Signature {
  std::string name;
  std::vector<std::string> scalars;
  std::vector<std::string> sizes;  // Those of the scalars that decide what is touched.
  std::vector<std::string> arrays;
  std::vector<std::string> reals;  // Those of the scalars that are floats.

  void add(const std::string& parameter, Role role, bool holds_floats) {
    if (role != Role::Array && holds_floats) reals.push_back(parameter);
    (role == Role::Array ? arrays : scalars).push_back(parameter);
    if (role == Role::Size || role == Role::Stride) sizes.push_back(parameter);
  }
};

inline bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

inline std::string joined(const std::vector<std::string>& words, const char* separator = ", ") {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : separator) + word;
  return text;
}

// A command as it would be typed.
inline std::string for_shell(std::vector<std::string> words) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string("+,-./:=_").find(static_cast<char>(letter)) != std::string::npos;
  };
  for (std::string& word : words) {
    if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    word = quoted + "'";
  }
  return joined(words, " ");
}

inline void check_pin(const Pin& pin, const std::vector<Signature>& functions) {
  const bool takes_scalars = pin.option == "--arg" || pin.option == "--range";
  std::vector<std::string> choices;
  for (const Signature& function : functions) {
    std::vector<std::string> names = takes_scalars ? function.scalars : std::vector<std::string>();
    if (pin.option != "--arg")
      names.insert(names.end(), function.arrays.begin(), function.arrays.end());
    for (const std::string& name : names) {
      if (!has(choices, name)) choices.push_back(name);
    }
    if (!has(names, pin.name)) continue;
    bool is_fixed = true;
    const auto lookup = [&](const std::string& name) -> Number {
      is_fixed = false;
      if (name != pin.name && has(function.scalars, name)) return 1;
      throw BadRequest("'" + name + "' is no other scalar parameter of '" + function.name + "'");
    };
    const Number low = Formula::value(pin.value, lookup);
    // A quotient is rounded down, as in C.
    if (pin.option != "--range" && !has(function.reals, pin.name) && is_fixed &&
        low != std::floor(low) && pin.value.find('/') == std::string::npos) {
      throw BadRequest("'" + pin.option + " " + pin.name + "' needs a whole number, not '" +
                       pin.value + "'");
    }
    if (pin.option == "--range" && Formula::value(pin.end, lookup) <= low && is_fixed)
      throw BadRequest("the range of '" + pin.name + "' is empty");
  }
  if (has(choices, pin.name)) return;
  throw BadRequest(
      "'" + pin.option + "' cannot set '" + pin.name + "'; " +
      (choices.empty() ? "it has nothing to set here" : "choose from " + joined(choices)));
}

// A time means nothing without its sizes, so bench and tune need them all.
inline void check_request(const Request& request, const std::vector<Signature>& functions,
                          bool needs_sizes) {
  for (const Pin& pin : request.pins) check_pin(pin, functions);
  const std::string chosen = request.only_case.substr(0, request.only_case.find(':'));
  bool is_known = request.only_case.empty();
  for (const Signature& function : functions) {
    is_known = is_known || function.name == chosen;
    std::string missing;
    for (const std::string& size : function.sizes) {
      if (needs_sizes && request.find("--arg", size) == nullptr) missing += " --arg " + size + "=N";
    }
    if (!missing.empty()) throw BadRequest("'" + function.name + "' needs its sizes:" + missing);
  }
  if (!is_known) throw BadRequest("'--case' names '" + chosen + "', which is not selected");
}

}  // namespace heddle_trial
