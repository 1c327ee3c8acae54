// Tells an IntegerSystem what conditions, choices, masks and quotients mean. It may be left knowing
// less than is true, and never more.
#pragma once

#include <cstdint>
#include <vector>

#include "generator/analysis/integers/integer_system.h"

namespace heddle {

// A minimum, a maximum or a selection of integers, as a selection. Null for anything else.
ir::Expr as_choice(const ir::Expr& expr);

const ir::Binary* as_parity(const ir::Expr& value);  // x % 2 or x & 1, converted or not.
bool is_unsigned_variable(const ir::Expr& node);     // Widened to an index.

void require_condition(const ir::Expr& condition, IntegerSystem& system);

// What a remainder is tied to: its quotient, or a dividend that has passed the divisor at most
// once.
enum class Remainders : uint8_t { Quotients, Wraps };

// Ties each part of the values to its operands. They must read no memory.
void require_meanings(const std::vector<ir::Expr>& values, IntegerSystem& system,
                      Remainders remainders = Remainders::Quotients);

}  // namespace heddle
