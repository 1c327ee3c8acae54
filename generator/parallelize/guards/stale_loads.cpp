#include "generator/parallelize/guards/stale_loads.h"

#include <algorithm>

#include "generator/parallelize/guards/subscript_notes.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool reads_any(const Stmt& stmt, const VarSet& vars) {
  return std::ranges::any_of(operands_of(stmt), [&](const Expr& it) { return uses_any(it, vars); });
}

VarSet dependents_of(const Var& array, const Block& code) {
  VarSet found{{array.name, array}};
  for (size_t known = 0; known < found.size();) {
    known = found.size();
    visit_stmts(code, [&](const Stmt& stmt) {
      if (!reads_any(stmt, found) || stmt.as<Reduce>()) return;
      found.merge(computed_vars({stmt}));
      found.merge(stored_arrays({stmt}));
    });
  }
  return found;
}

// Until its loop is known, a Return stands for the end of an iteration.
bool is_stop(const Exit& exit) { return exit.kind == ExitKind::Return; }
bool has_stop(const Block& block) { return contains_stmt<Exit>(block, is_stop); }

// `leave` ends the loop around the block. Loops inside it hand the stop on through `stopped`.
Block with_stops_as(const Block& block, const Block& leave, const Var& stopped) {
  const Block leave_inner = {make(Assign{stopped, constant(bool_type, 1)}),
                             make(Exit{ExitKind::Break})};
  Block code;
  for (const Stmt& stmt : block) {
    const bool is_loop = stmt.as<ForLoop>() || stmt.as<While>();
    if (stmt.as<Exit>() && has_stop({stmt})) {
      append(code, leave);
      continue;
    }
    code.push_back(map_bodies(stmt, [&](const Block& body) {
      return with_stops_as(body, is_loop ? leave_inner : leave, stopped);
    }));
    if (is_loop && has_stop({stmt})) code.push_back(make(IfThenElse{stopped, {leave.back()}}));
  }
  return code;
}

}  // namespace

bool may_alias(const Var& one, const Var& other) {
  const Type a = one.type.element();
  const Type b = other.type.element();
  return a == b || a.element_bytes() == 1 || b.element_bytes() == 1 ||
         (a.is_integer() && b.is_integer() && a.element_bytes() == b.element_bytes());
}

bool steers(const Var& array, const Block& code, const VarSet& harmless) {
  const VarSet stale = dependents_of(array, code);
  const auto is_stale = [&](const Expr& it) { return uses_any(it, stale); };
  const auto is_risky = [&](const Expr& expr) {
    if (const auto* it = expr.as<Load>())
      return !harmless.contains(it->array.name) && std::ranges::any_of(it->subscripts, is_stale);
    const auto* it = expr.as<Binary>();
    return it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod) && expr.type().is_integer() &&
           is_stale(it->right);
  };
  return any_expr(code, is_risky) || contains_stmt<While>(code, [&](const While& loop) {
           return intersect(used_vars(Block{make(loop)}), stale);
         });
}

std::optional<Block> stopping_in_doubt(const Block& code, const Doubter& doubt, Names& names) {
  const SubscriptNotes tests([&](const Var& array, const Expr& subscript) -> Block {
    auto test = doubt(array, subscript);
    if (!test) return {};
    test->then_body.push_back(make(Exit{ExitKind::Return}));
    return {make(*test)};
  });
  const Block marked =
      rewrite_stmts(code, [&](const Stmt& it) { return concat({tests.of(it), {it}}); });
  const Block stopping = edit_stmts<ForLoop>(marked, [&](ForLoop& loop) {
    if (loop.binding != Binding::Parallel || !has_stop(loop.body)) return;
    const Var stopped = names.fresh("is_stale", bool_type);
    loop.body = with_stops_as(loop.body, {make(Exit{ExitKind::Continue})}, stopped);
    if (uses_any(stopped, used_vars(loop.body)))
      loop.body.insert(loop.body.begin(), make(Declare{stopped, constant(bool_type, 0)}));
  });
  return has_stop(stopping) ? std::nullopt : std::optional(stopping);
}

}  // namespace heddle
