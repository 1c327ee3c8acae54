// When an expression may be evaluated somewhere other than where it was written.
#pragma once

#include "ir/stmt.h"
#include "ir/uses.h"

namespace heddle {

// What running a piece of code can change.
class Changes {
 public:
  // `locals_exposed` says that a pointer may point into a local array.
  Changes(const ir::Block& code, bool locals_exposed);

  // Whether the expression has the same value before, inside and after the code.
  bool spare(const ir::Expr& expr) const;

 private:
  ir::VarSet vars_;
  bool memory_ = false;
};

// Reads no memory and cannot trap, so it needs none of the conditions that guard it.
bool is_speculable(const ir::Expr& expr);

}  // namespace heddle
