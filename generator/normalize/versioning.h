// Keeps a loop in two forms: one that is easy to analyse, and the original for the rare arguments
// with which the two differ.
#pragma once

#include <utility>

#include "ir/rewrite.h"

namespace heddle {

inline ir::Stmt versioned(const ir::Expr& never_wraps, ir::Block plain, ir::Block original) {
  const ir::SourceLocation location = original.front().location();
  original.insert(original.begin(),
                  ir::make(ir::Comment{"Unsigned arithmetic may wrap around here."}));
  return ir::make(
      ir::IfThenElse{never_wraps, std::move(plain), std::move(original), ir::BranchRole::NoWrap},
      location);
}

// Null for any other statement.
inline const ir::IfThenElse* as_versioned(const ir::Stmt& stmt) {
  const auto* it = stmt.as<ir::IfThenElse>();
  return it && it->role == ir::BranchRole::NoWrap ? it : nullptr;
}

// As map_bodies, but an original stays as it was written.
inline ir::Stmt map_usual_bodies(const ir::Stmt& stmt, const ir::BlockRewriter& rewriter) {
  const ir::IfThenElse* it = as_versioned(stmt);
  if (!it) return map_bodies(stmt, rewriter);
  return ir::make(ir::IfThenElse{it->condition, rewriter(it->then_body), it->else_body, it->role},
                  stmt.location());
}

}  // namespace heddle
