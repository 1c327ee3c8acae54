// A check of the source, such as an assert, is a branch to a call of heddle::fail. From there on
// the function's results do not matter: it must only report the failure, and not crash or hang.
#pragma once

#include "ir/intrinsics.h"
#include "ir/program.h"
#include "ir/rewrite.h"

namespace heddle::ir {

inline Stmt failure(SourceLocation location = {}) {
  return make(Evaluate{call(void_type, Intrinsic::Fail, {})}, std::move(location));
}

inline bool is_failure(const Stmt& stmt) {
  return stmt.as<Evaluate>() && as_call(stmt.as<Evaluate>()->call, Intrinsic::Fail);
}

inline bool may_fail(const Block& block) { return count_stmts(block, is_failure) > 0; }

inline Block without_failures(const Block& block) {
  return rewrite_stmts(block, [](const Stmt& it) { return is_failure(it) ? Block{} : Block{it}; });
}

// Whether a check may fail after the function has stored to its caller's memory.
inline bool may_fail_late(const Function& function) {
  bool has_stored = false;
  bool is_late = false;
  visit_stmts(function.body, [&](const Stmt& stmt) {
    has_stored |=
        stmt.as<Launch>() || (stmt.as<Store>() && stmt.as<Store>()->array.type.is_pointer());
    is_late |= has_stored && is_failure(stmt);
  });
  return is_late;
}

}  // namespace heddle::ir
