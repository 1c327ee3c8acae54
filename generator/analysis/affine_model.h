// A loop nest as statements whose instances are the integer points of polyhedra, in isl's notation.
// The instances are exact. What they touch is never less than the truth, provided that arrays with
// different names do not overlap and the assumptions hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

enum class Grain : uint8_t {
  Fine,    // Every loop that hands no variable on is a dimension.
  Coarse,  // A loop that only updates fixed cells stays inside its statement.
  Pivots,  // Coarse, and statements are split where they meet the row or column that they read.
};

struct AffineStatement {
  ir::Block loops;  // Around it, outermost first.
  ir::Block body;
  std::string instances;  // A set, named S and the statement's number.
};

struct AffineModel {
  std::vector<AffineStatement> statements;
  std::vector<ir::Expr> parameters;  // Named p and their number. The launcher can evaluate them.
  std::string order, reads, writes;  // Maps from instances to their time as written, and to cells.
  std::vector<ir::Expr> assumptions;
};

// `loop` assigns no variable from outside it. Nothing if it does not fit the model, or has no pivot
// where that is asked for.
std::optional<AffineModel> model_of(const ir::Stmt& loop, Grain grain);

}  // namespace heddle
