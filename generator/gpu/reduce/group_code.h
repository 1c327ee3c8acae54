// For code that all threads of a group run with equal values, while only the first one stores.
#pragma once

#include <algorithm>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/sweeps.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

// This thread's place in its team, and the team's size.
inline ir::Expr team_thread() { return ir::grid_query(ir::GridValue::ThreadIndex, 0); }
inline ir::Expr team_size() { return ir::grid_query(ir::GridValue::BlockSize, 0); }

inline ir::Stmt sync_team() {
  return ir::make(ir::Evaluate{ir::call(ir::void_type, ir::Intrinsic::SyncTeam, {})});
}

// Whether the statement itself, and not one in its bodies, waits for other threads.
inline bool waits(const ir::Stmt& stmt) {
  bool found = stmt.as<ir::Barrier>() != nullptr;
  ir::visit_exprs({ir::without_bodies(stmt)},
                  [&](const ir::Expr& it) { found |= has(it, ir::Trait::Syncs); });
  return found;
}

// Whether all threads must enter a statement that stores, for the variables that it changes too.
inline bool stores_and_assigns(const ir::Stmt& stmt) {
  return writes_memory({stmt}) &&
         (ir::intersect(changed_locals({stmt}), ir::free_vars({stmt})) || ir::exits_early({stmt}));
}

// Whether one of the blocks stores to an array that may be one which the other touches.
template <typename Test>
bool share_an_array(const ir::Block& some, const ir::Block& others, const Test& may_be_one) {
  const std::vector<Access> accesses = accesses_in(others);
  return std::ranges::any_of(accesses_in(some), [&](const Access& a) {
    return std::ranges::any_of(accesses, [&](const Access& b) {
      return (a.is_write || b.is_write) && may_be_one(a.array, b.array);
    });
  });
}

inline bool is_under(const ir::Expr& test, const ir::Stmt& stmt) {
  return stmt.as<ir::IfThenElse>() && stmt.as<ir::IfThenElse>()->condition == test;
}

// Appends `block` under the test, in the branch that `code` ends with if that has the same one.
inline void append_under(const ir::Expr& test, ir::Block block, ir::Block& code) {
  if (!code.empty() && is_under(test, code.back())) {
    const ir::Block& earlier = code.back().as<ir::IfThenElse>()->then_body;
    block.insert(block.begin(), earlier.begin(), earlier.end());
    code.pop_back();
  }
  code.push_back(ir::make(ir::IfThenElse{test, block}));
}

}  // namespace heddle
