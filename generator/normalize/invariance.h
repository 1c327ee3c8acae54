// When an expression may be evaluated somewhere other than where it was written.
#pragma once

#include "generator/normalize/pointees.h"
#include "ir/stmt.h"
#include "ir/uses.h"

namespace heddle {

// What running a piece of code can change.
class Changes {
 public:
  // `locals_exposed` says that a pointer may point into a local array. Without `overlaps`, any
  // two pointers may meet.
  Changes(const ir::Block& code, bool locals_exposed, const Overlaps* overlaps = nullptr);

  // Whether the expression has the same value before, inside and after the code.
  bool spare(const ir::Expr& expr) const;

 private:
  bool spares_memory_of(const ir::Expr& node) const;

  ir::VarSet vars_;
  ir::VarSet stored_pointers_;
  bool any_memory_ = false;
  const Overlaps* overlaps_;
};

// Reads no memory and cannot trap, so it needs none of the conditions that guard it.
bool is_speculable(const ir::Expr& expr);

}  // namespace heddle
