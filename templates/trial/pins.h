// Checks what the user says of parameters. heddle does so too, before it builds.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "cells.h"

namespace heddle_trial {

// As much of a function as its pins are checked against.
struct Signature {
  struct Entry {
    std::string name;
    Role role;
    std::vector<Scalar> scalars;  // Its type, or those of an element's fields.
  };

  std::string name;
  std::vector<Entry> parameters;
};

inline bool takes(const std::string& option, Role role) {
  return option == "--range" || (option == "--arg") == (role != Role::Array);
}

// Whether the value fits, once an integer is rounded down.
inline bool can_hold(Scalar scalar, Number value) {
  if (scalar == Scalar::F16) return std::fabs(value) <= 65504;
  if (scalar == Scalar::BF16) return can_hold(Scalar::F32, value);
  return least_of(scalar) <= value &&
         (is_float(scalar) ? value : std::floor(value)) <= greatest_of(scalar);
}

inline bool is_cell_count(Number value) { return std::fabs(value) <= 0x1p40L; }

class PinChecker {
 public:
  PinChecker(const Request& request, const Signature& function, const Pin& pin)
      : request_(request), function_(function), pin_(pin), open_({pin.name}) {}

  // A value that depends on the case is left to that.
  void check(const Signature::Entry& parameter) {
    const std::optional<Number> value = fixed_value(pin_.value);
    if (pin_.option == "--range") return check_range(parameter, value, fixed_value(pin_.end));
    if (!value) return;
    const bool is_scalar = pin_.option == "--arg";
    // A formula's value is rounded down, as a quotient is in C.
    if (!(is_scalar && is_float(parameter.scalars[0])) && *value != std::floor(*value) &&
        !has_names_ && pin_.value.find('/') == std::string::npos) {
      fail("needs a whole number, not '" + pin_.value + "'");
    }
    if (is_scalar) return check_fit(parameter, *value);
    if (!is_cell_count(*value) || (pin_.option == "--size" && *value < 0))
      fail(formatted("cannot be %.20Lg cells", *value));
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw BadRequest("'" + pin_.option + " " + pin_.name + "' " + why);
  }

  void check_fit(const Signature::Entry& parameter, Number value) const {
    const auto holds = [&](Scalar scalar) { return can_hold(scalar, value); };
    if (std::any_of(parameter.scalars.begin(), parameter.scalars.end(), holds)) return;
    fail(formatted("gives %.20Lg, which its type in '%s' cannot hold", value,
                   function_.name.c_str()));
  }

  void check_range(const Signature::Entry& parameter, std::optional<Number> low,
                   std::optional<Number> end) const {
    if (low && end && *end <= *low) throw BadRequest("the range of '" + pin_.name + "' is empty");
    if (low) check_fit(parameter, *low);
    if (end) check_fit(parameter, std::ceil(*end) - 1);
  }

  std::optional<Number> fixed_value(const std::string& formula) {
    const std::optional<Number> value = Formula::value(
        formula, [&](const std::string& name) { return value_of(name).value_or(NAN); });
    if (!value) fail("divides by zero in '" + formula + "'");
    return std::isnan(*value) ? std::nullopt : value;
  }

  std::optional<Number> value_of(const std::string& name) {
    has_names_ = true;
    const auto found = std::find_if(
        function_.parameters.begin(), function_.parameters.end(),
        [&](const Signature::Entry& it) { return it.name == name && it.role != Role::Array; });
    if (name == open_.back() || found == function_.parameters.end())
      throw BadRequest("'" + name + "' is no other scalar parameter of '" + function_.name + "'");
    if (has(open_, name)) fail("goes round in a circle, through '" + open_.back() + "'");
    const Pin* pin = request_.find("--arg", name);
    if (pin == nullptr) return std::nullopt;
    open_.push_back(name);
    const std::optional<Number> value = fixed_value(pin->value);
    open_.pop_back();
    return value && !is_float(found->scalars[0]) ? std::floor(*value) : value;
  }

  const Request& request_;
  const Signature& function_;
  const Pin& pin_;
  std::vector<std::string> open_;  // The names whose values are being worked out.
  bool has_names_ = false;
};

inline void check_pin(const Request& request, const Pin& pin,
                      const std::vector<Signature>& functions) {
  std::vector<std::string> choices;
  for (const Signature& function : functions) {
    for (const Signature::Entry& it : function.parameters) {
      if (!takes(pin.option, it.role)) continue;
      if (!has(choices, it.name)) choices.push_back(it.name);
      if (it.name == pin.name) PinChecker(request, function, pin).check(it);
    }
  }
  if (has(choices, pin.name)) return;
  throw BadRequest(
      "'" + pin.option + "' cannot set '" + pin.name + "'; " +
      (choices.empty() ? "it has nothing to set here" : "choose from " + joined(choices)));
}

// A time means nothing without its sizes, so bench and tune need them all.
inline void check_request(const Request& request, const std::vector<Signature>& functions,
                          bool needs_sizes) {
  for (const Pin& pin : request.pins) check_pin(request, pin, functions);
  const std::string chosen = request.only_case.substr(0, request.only_case.find(':'));
  bool is_known = request.only_case.empty();
  for (const Signature& function : functions) {
    is_known = is_known || function.name == chosen;
    std::string missing;
    for (const Signature::Entry& it : function.parameters) {
      const bool is_size = it.role == Role::Size || it.role == Role::Stride;
      if (needs_sizes && is_size && request.find("--arg", it.name) == nullptr)
        missing += " --arg " + it.name + "=N";
    }
    if (!missing.empty()) throw BadRequest("'" + function.name + "' needs its sizes:" + missing);
  }
  if (!is_known) throw BadRequest("'--case' names '" + chosen + "', which is not selected");
}

}  // namespace heddle_trial
