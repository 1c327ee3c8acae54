// Whether the host can work out, before the kernels run, the values that will steer them.
#pragma once

#include <optional>
#include <set>

#include "generator/support/diagnostics.h"
#include "ir/program.h"
#include "ir/uses.h"

namespace heddle::footprint {

// The host could get a value wrong if it is loaded from an array that the function stores to, or
// is a float whose bits may differ on the device. Each note names such a value.
class Foresight {
 public:
  Foresight(const ir::Function& normal, const ir::Block& sliced, bool regroups);

  // From now on, takes this array to be written too.
  void distrust(const ir::Var& pointer) { written_.emplace(pointer.name, pointer); }

  // Looks at one node, and not at its operands.
  std::optional<Note> doubt_about(const ir::Expr& node, const ir::SourceLocation& location) const;

  // Takes a statement of `sliced`, and looks only at what it does as a whole.
  std::optional<Note> doubt_about(const ir::Stmt& stmt) const;

  // The parameters whose value a pointer variable may have.
  ir::VarSet parameters_behind(const ir::Var& pointer) const;

 private:
  const ir::Function& normal_;
  ir::VarSet written_;
  ir::VarSet products_;
  std::set<const ir::StmtNode*> reductions_;
};

}  // namespace heddle::footprint
