// Lets the host evaluate an expression at a point that the C may never reach.
// The results agree with the original wherever that is defined, and elsewhere do not trap.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace heddle::footprint {

class Speculation {
 public:
  // `body` allocates the local arrays.
  Speculation(ir::Var region, const ir::Block& body);

  ir::Expr of(const ir::Expr& expr) const;

  // Changes the statement's own operands, and not its bodies.
  ir::Stmt of(const ir::Stmt& stmt) const;

 private:
  ir::Expr of_node(const ir::Expr& node) const;
  std::vector<ir::Expr> clamped(const ir::Var& array, std::vector<ir::Expr> subscripts) const;

  ir::Var region_;
  std::map<std::string, std::vector<ir::Expr>> extents_;  // Of local arrays.
};

}  // namespace heddle::footprint
