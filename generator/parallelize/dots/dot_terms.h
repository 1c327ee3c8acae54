// Reads a loop as the sum of a contraction, and finds the values that its tiles would hold.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

// Loops directly inside one another, and the one assignment that they amount to.
struct Sum {
  std::vector<ir::ForLoop> loops;
  ir::Assign update;
  ir::Expr guard;  // If set, the update is made only where this holds.
};

std::optional<Sum> as_sum(const ir::ForLoop& outermost);

// The update's loads. One that it makes only under a test comes with that test, as one value.
// Nothing if such a test involves the accumulator.
std::optional<std::vector<ir::Expr>> values_in(const ir::Assign& update);

// The parallel loops by the operands that they move: those of both sides or neither, or of one.
struct Roles {
  std::vector<ir::ForLoop> batch, rows, columns;

  ir::DotSide side_of(const ir::Expr& value) const;
  const std::vector<ir::ForLoop>& across_from(ir::DotSide side) const;
};

// Nothing unless two loops each move a value that the other does not, and none moves with both.
std::optional<Roles> roles_in(const Nest& nest, const std::vector<ir::Expr>& values);

bool moves_with(const ir::Expr& expr, const std::vector<ir::ForLoop>& loops);

}  // namespace heddle
