#pragma once

#include <map>
#include <string>

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// Carries the variables of a nest's body from one kernel to a later one. A value that can be worked
// out again is; any other passes through scratch memory.
class Phases {
 public:
  Phases(const Nest& nest, const ir::VarSet& changing_arrays, ir::Names& names);

  // Whether the statement declares a variable that may be declared again at any later place.
  bool is_repeatable(const ir::Stmt& stmt) const;
  // Whether it gives a variable a value that is the same at any later place.
  bool can_wait(const ir::Stmt& stmt) const;

  // `code` after declarations of the variables that it takes from earlier phases.
  ir::Block with_inputs(const ir::Block& code) const;

  // Stores for those of its variables that `later` needs. `launcher` gets their arrays.
  ir::Block outputs(const ir::Block& code, const ir::Block& later, ir::Block& launcher);

 private:
  const Nest& nest_;
  ir::Names& names_;
  ir::VarSet changing_;  // Arrays, and variables that are not repeatable.
  std::map<std::string, ir::Var> saved_;
};

}  // namespace heddle
