// Fuses the loops that pass values through a local array, which then shrinks to a variable.
//
//   local t[64]
//   for c: t[c] = x[c] * 2      =>      for c: t = x[c] * 2; sum += t
//   for c: sum += t[c]
//
// The loops have the same bounds, and each iteration uses one cell of the array, which no other
// uses. No variable passes from one loop to another.
#pragma once

#include <optional>

#include "ir/stmt.h"

namespace heddle {

struct Contraction {
  ir::Block block;
  ir::Stmt loop;  // If it stores through a pointer, the caller must show that it is parallel.
};

// For the array that `allocation`, a statement of `block`, introduces.
std::optional<Contraction> contract_array(const ir::Block& block, const ir::Allocate& allocation);

}  // namespace heddle
