// The size of the card that a launcher finds itself on. Only speed, and how a sum is grouped, may
// depend on it. Both values are of index_type, at least 1, and for the host alone.
#pragma once

#include "generator/target/target.h"
#include "ir/expr.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {

inline ir::Expr card_multiprocessors() {
  return ir::call(ir::index_type, ir::Intrinsic::Multiprocessors, {});
}

// The most threads that are resident at once, on all multiprocessors together.
inline ir::Expr card_threads() { return ir::call(ir::index_type, ir::Intrinsic::CardThreads, {}); }

// `expr` as it would be on a large card of the target, for tools that reason about a launcher.
inline ir::Expr on_card_of(const Target& target, const ir::Expr& expr) {
  return ir::rewrite_exprs(expr, [&](const ir::Expr& it) {
    const ir::Expr count = ir::constant(ir::index_type, target.multiprocessors);
    if (it == card_threads()) return count * target.resident_threads;
    return it == card_multiprocessors() ? count : it;
  });
}

}  // namespace heddle
