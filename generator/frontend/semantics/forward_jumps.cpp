#include "generator/frontend/semantics/forward_jumps.h"

#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

bool is_jump(const ir::Stmt& stmt, const ir::Var& flag) {
  const auto* assign = stmt.as<ir::Assign>();
  return assign != nullptr && assign->var == flag;
}

bool may_jump(const ir::Stmt& stmt, const ir::Var& flag) {
  return ir::assigned_vars({stmt}).contains(flag.name);
}

bool ends_in_jump(const ir::Block& block, const ir::Var& flag) {
  return !block.empty() && is_jump(block.back(), flag);
}

ir::Stmt break_loops(const ir::Stmt& stmt, const ir::Var& flag);

// In a loop's body, a jump is a break, repeated after each inner loop that it may have left.
ir::Block break_loops(const ir::Block& body, const ir::Var& flag) {
  const ir::Stmt leave = ir::make(ir::Exit{ir::ExitKind::Break});
  ir::Block result;
  for (const ir::Stmt& stmt : body) {
    result.push_back(break_loops(stmt, flag));
    if (is_jump(stmt, flag)) {
      result.push_back(leave);
      break;
    }
    if (stmt.as<ir::While>() != nullptr && may_jump(stmt, flag)) {
      result.push_back(ir::make(ir::IfThenElse{flag, {leave}, {}}, stmt.location()));
    }
  }
  return result;
}

ir::Stmt break_loops(const ir::Stmt& stmt, const ir::Var& flag) {
  return ir::map_bodies(stmt, [&](const ir::Block& body) { return break_loops(body, flag); });
}

ir::Block skip_after_jumps(const ir::Block& block, const ir::Var& flag) {
  ir::Block result;
  auto next = block.begin();
  while (next != block.end() && !may_jump(*next, flag)) result.push_back(*next++);
  if (next == block.end()) return result;

  const ir::Stmt& stmt = *next;
  ir::Block rest(next + 1, block.end());
  if (const auto* branch = stmt.as<ir::IfThenElse>()) {
    ir::IfThenElse resolved = *branch;
    if (ends_in_jump(resolved.then_body, flag)) {
      ir::append(resolved.else_body, std::exchange(rest, {}));
    } else if (ends_in_jump(resolved.else_body, flag)) {
      ir::append(resolved.then_body, std::exchange(rest, {}));
    }
    resolved.then_body = skip_after_jumps(resolved.then_body, flag);
    resolved.else_body = skip_after_jumps(resolved.else_body, flag);
    result.push_back(ir::make(std::move(resolved), stmt.location()));
  } else {
    result.push_back(break_loops(stmt, flag));
  }
  if (!is_jump(stmt, flag) && !rest.empty()) {
    result.push_back(ir::make(ir::IfThenElse{logical_not(flag), skip_after_jumps(rest, flag), {}},
                              stmt.location()));
  }
  return result;
}

}  // namespace

ir::Stmt jump_through(const ir::Var& flag) {
  return ir::make(ir::Assign{flag, ir::constant(ir::bool_type, 1)});
}

ir::Block resolve_jumps(const ir::Block& block, const ir::Var& flag) {
  ir::Block resolved = skip_after_jumps(block, flag);
  if (ir::used_vars(resolved).contains(flag.name)) {
    resolved.insert(resolved.begin(), ir::make(ir::Declare{flag, ir::constant(ir::bool_type, 0)}));
    return resolved;
  }
  return ir::rewrite_stmts(resolved, [&](const ir::Stmt& stmt) {
    return is_jump(stmt, flag) ? ir::Block{} : ir::Block{stmt};
  });
}

}  // namespace heddle::frontend
