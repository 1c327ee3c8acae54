// The options of verify, bench and tune. heddle reads them with this too, before it builds.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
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

  // Nothing if it divides by zero.
  static std::optional<Number> value(const std::string& text, const Lookup& lookup) {
    Formula formula(text, lookup);
    const Number result = formula.sum();
    if (!formula.takes('\0')) formula.fail();
    return formula.divides_by_zero_ ? std::nullopt : std::optional(result);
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
      const Number next = factor();
      divides_by_zero_ = divides_by_zero_ || (!multiplies && next == 0);
      result = multiplies ? result * next : result / next;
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
    if (end == start || !std::isfinite(number)) fail();
    at_ = end;
    return number;
  }

  const std::string& text_;
  const char* at_;
  const Lookup& lookup_;
  bool divides_by_zero_ = false;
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

}  // namespace heddle_trial
