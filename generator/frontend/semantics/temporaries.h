// Arrays that the code allocates, and whose size is not constant. Each becomes scratch memory,
// which the launcher holds for the whole call.
//
//   for t { bytes = 4 * n; ..; free(tmp) }    =>    scratch tmp[max(n, 1)]; let bytes = 4 * n
//                                                   for t { .. }
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "ir/stmt.h"
#include "ir/uses.h"

namespace heddle::frontend {

struct Temporary {
  ir::Var bytes;               // Is assigned where the array is allocated, and not declared.
  ir::Var handle;              // What pointers into it name.
  std::vector<ir::Var> views;  // One for each type of scalar.
  ir::VarSet cursors;          // The positions of the Cursors that go into it.
  bool needs_free = false;
  ir::SourceLocation location;
};

struct Release {
  ir::Expr pointer;
  ir::SourceLocation location;
};

struct TemporaryFault {
  ir::SourceLocation location;
  std::string message;
};

// The result starts with an Allocate of each view. `inputs` are the function's parameters.
std::variant<ir::Block, TemporaryFault> with_scratch(const ir::Block& body,
                                                     const std::vector<Temporary>& temporaries,
                                                     const std::vector<Release>& releases,
                                                     const ir::VarSet& inputs);

}  // namespace heddle::frontend
