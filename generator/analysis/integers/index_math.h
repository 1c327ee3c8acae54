// Values of index_type that many passes build.
#pragma once

#include <cstdint>

#include "ir/expr.h"
#include "ir/intrinsics.h"

namespace heddle {

inline ir::Expr index_constant(int64_t value) { return ir::constant(ir::index_type, value); }

inline ir::Expr at_least(const ir::Expr& value, int64_t least) {
  return ir::binary(ir::BinaryOp::GreaterEqual, value, index_constant(least));
}

// extent / tile, rounded up.
inline ir::Expr tiles_in(const ir::Expr& extent, const ir::Expr& tile) {
  return ir::call(ir::index_type, ir::Intrinsic::TilesIn, {extent, tile});
}

}  // namespace heddle
