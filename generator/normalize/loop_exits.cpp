#include "generator/normalize/loop_exits.h"

#include <algorithm>
#include <iterator>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

bool ends_with(const Block& block, ExitKind kind) {
  const auto* exit = block.empty() ? nullptr : block.back().as<Exit>();
  return exit && exit->kind == kind;
}

Expr negated(const Expr& condition) { return simplify(unary(UnaryOp::Not, condition)); }

// The condition on which `if c { break }` or `if c {} else { break }` lets the loop go on.
Expr condition_to_stay(const Stmt& stmt) {
  const auto* it = stmt.as<IfThenElse>();
  if (!it || it->then_body.size() + it->else_body.size() != 1) return {};
  if (ends_with(it->then_body, ExitKind::Break)) return negated(it->condition);
  return ends_with(it->else_body, ExitKind::Break) ? it->condition : Expr();
}

template <typename Definition>
bool record_value(const Definition* it, Substitution& values) {
  if (!it || !it->value || !it->var.type.is_value()) return false;
  values.insert_or_assign(it->var.name, substitute(it->value, values));
  return true;
}

}  // namespace

bool has_exit(const Block& body, ExitKind kind) {
  return std::ranges::any_of(body, [&](const Stmt& stmt) {
    if (const auto* exit = stmt.as<Exit>()) return exit->kind == kind;
    return (kind == ExitKind::Return || stmt.as<IfThenElse>()) &&
           std::ranges::any_of(bodies_of(stmt),
                               [&](auto* inner) { return has_exit(*inner, kind); });
  });
}

Block nest_continues(const Block& body) {
  const auto first = std::ranges::find_if(
      body, [](const Stmt& stmt) { return has_exit({stmt}, ExitKind::Continue); });
  if (first == body.end()) return body;
  Block result(body.begin(), first);
  if (first->as<Exit>()) return result;

  IfThenElse branch = *first->as<IfThenElse>();
  const Block rest(std::next(first), body.end());
  if (ends_with(branch.then_body, ExitKind::Continue)) {
    append(branch.else_body, rest);
  } else if (rest.empty() || ends_with(branch.else_body, ExitKind::Continue)) {
    append(branch.then_body, rest);
  } else {
    return body;
  }
  branch = {branch.condition, nest_continues(branch.then_body), nest_continues(branch.else_body)};
  if (branch.then_body.empty()) branch = {negated(branch.condition), branch.else_body};
  result.push_back(make(branch, first->location()));
  return result;
}

RotatedLoop rotate_test(const While& loop) {
  constexpr size_t most_effects = 4;  // Each one can double the size of the condition.
  if (evaluate(loop.condition) != 1) return {loop};
  Substitution values;
  Block effects;
  for (const Stmt& stmt : loop.body) {
    if (const Expr condition = condition_to_stay(stmt)) {
      Block body = loop.body;
      body.erase(body.begin() + std::ssize(effects));
      if (has_exit(body, ExitKind::Break)) break;
      return {{substitute(condition, values), body, loop.next, loop.is_promised}, effects};
    }
    if (effects.size() == most_effects) break;
    if (!record_value(stmt.as<Declare>(), values) && !record_value(stmt.as<Assign>(), values))
      break;
    effects.push_back(stmt);
  }
  return {loop};
}

}  // namespace heddle
