// Removes the jumps in a loop that only stand for structure.
#pragma once

#include <optional>

#include "ir/names.h"

namespace heddle {

// Whether a loop's body holds a Return, or a Break or Continue of that loop itself.
bool has_exit(const ir::Block& body, ir::ExitKind kind);

// The body and then `next`, as one block that runs to its end or to a Continue before the one
// statement of `next`. Nothing if the loop has any other way out.
std::optional<ir::Block> whole_iteration(const ir::While& loop);

// Gives a do-while that counts a bound which lets its first iteration through:
//
//   while true { body; i = i + 1; if !(i < n) { break } }
//   end = max(n, i + 1); while i < end { body } next { i = i + 1 }
//
// One such as `do .. while (--m)` gets its test first where that lets the first iteration through,
// and otherwise runs as written. Any other statement is returned as it is.
ir::Block with_test_first(const ir::Stmt& stmt, ir::Names& names);

// `while a { if b { break } body }` becomes `while a && !b { body }`, where b orders integers and
// reads no memory. Any other statement is returned as it is.
ir::Stmt with_break_in_test(const ir::Stmt& stmt);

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
