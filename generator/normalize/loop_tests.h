// Reads a loop's header: how its counter moves, and which bounds its condition sets.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generator/analysis/integers/ranges.h"
#include "generator/normalize/invariance.h"
#include "ir/stmt.h"

namespace heddle {

struct Counter {
  ir::Var var;
  int64_t step = 0;
  bool wraps = false;  // At the end of its type. Otherwise it never gets there.
};

// Matches `i = i + c` and `i = i - c`, also when computed in a wider type.
std::optional<Counter> counter_of(const ir::Assign& update);

// A step of a probe that wraps unless the counter plus `offset` lies within `type`.
struct WrapPoint {
  Range type;
  Range offset;
};

// An expression that equals the counter plus an invariant, as long as it does not wrap.
struct Probe {
  ir::Expr written;
  ir::Expr offset;  // Of index_type.
  std::vector<WrapPoint> wrap_points;
};

// For a counter that falls, Before is > and Until is >=.
enum class Relation : uint8_t { Before, Until, Differs };

struct LoopTest {
  Probe probe;
  Relation relation{};
  ir::Expr bound;
};

// Splits a condition at && and joins the bounds of like tests. Returns nothing unless every part
// is a test that the counter moves towards failing.
std::optional<std::vector<LoopTest>> tests_of(const ir::Expr& condition, const Counter& counter,
                                              const Changes& changes, const Ranges& ranges);

}  // namespace heddle
