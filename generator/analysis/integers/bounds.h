// Bounds of a polynomial over a domain, as expressions that the launcher can evaluate. They hold
// wherever the domain has a point, and mean nothing where it is empty.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

enum class Side : uint8_t { Lower, Upper };

// In terms of parameters alone. Nothing if the value depends on data, or is too irregular.
std::optional<Polynomial> bound(const Polynomial& value, const Domain& domain, Side side);

struct PlacedValue {
  Polynomial value;
  Domain domain;
};

// One bound for all the values, of which there is at least one.
std::optional<Polynomial> bound(const std::vector<PlacedValue>& values, Side side);

// Whether `value` moves with a counter that takes long steps from a start such as a parity.
bool steps_from_irregular_start(const Polynomial& value, const ir::Var& counter,
                                const Domain& domain);

// False means "not shown". `value` is in terms of parameters.
bool proves_nonnegative(const Polynomial& value, const Domain& domain);
bool never_negative(const Polynomial& value, const Domain& domain);  // Of any value.

Polynomial absolute(const Polynomial& value, const Domain& domain);

// The same value wherever `expr` has one, and safe to evaluate where the C might not reach it.
ir::Expr without_traps(const ir::Expr& expr);

// low <= high, as a condition for the launcher.
ir::Expr at_most(const Polynomial& low, const Polynomial& high);

}  // namespace heddle
