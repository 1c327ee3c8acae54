// Removes the jumps in a loop that only stand for structure.
#pragma once

#include "ir/stmt.h"

namespace heddle {

// Whether a loop's body holds a Return, or a Break or Continue of that loop itself.
bool has_exit(const ir::Block& body, ir::ExitKind kind);

// `if c { a; continue } b` becomes `if c { a } else { b }`. A Continue stays where removing it
// would copy code.
ir::Block nest_continues(const ir::Block& body);

struct RotatedLoop {
  ir::While loop;
  ir::Block after;
};

// Gives a condition back to a loop whose test had side effects, as in C's `while (n-- > 0)`:
//
//   while true { t = n; n = n - 1; if !(t > 0) { break } body }
//   while n > 0 { t = n; n = n - 1; body } t = n; n = n - 1
//
// Any other loop is returned as it is.
RotatedLoop rotate_test(const ir::While& loop);

}  // namespace heddle
