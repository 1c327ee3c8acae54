#include "generator/normalize/carry_leaders.h"

#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Block carry_in(const Stmt& stmt, Names& names) {
  const auto* loop = stmt.as<ForLoop>();
  const auto* branch =
      loop && loop->body.size() == 1 ? loop->body.front().as<IfThenElse>() : nullptr;
  if (!branch || branch->then_body.size() != 1 || !branch->else_body.empty()) return {stmt};
  const auto* test = branch->condition.as<Binary>();
  const auto* move = branch->then_body.front().as<Assign>();
  if (!test || !is_comparison(test->op) || !move || !move->var.type.is_integer()) return {stmt};
  if (move->value != cast(move->var.type, loop->counter) || move->var.type.element_bytes() < 4)
    return {stmt};

  const bool leader_is_left = uses(test->left, move->var);
  const Expr& leader = leader_is_left ? test->left : test->right;
  const Expr& rival = leader_is_left ? test->right : test->left;
  const Expr leader_at_counter = rewrite_exprs(leader, [&](const Expr& it) {
    return it == cast(index_type, move->var) ? Expr(loop->counter) : it;
  });
  if (leader_at_counter != rival || uses(rival, move->var) || uses(leader, loop->counter))
    return {stmt};

  const Var best = names.derived(move->var, "value", leader.type());
  ForLoop carried = *loop;
  carried.body = {make(
      IfThenElse{leader_is_left ? binary(test->op, best, rival) : binary(test->op, rival, best),
                 {make(Assign{best, rival}), branch->then_body.front()}},
      loop->body.front().location())};
  return {make(IfThenElse{less(loop->begin, loop->end),
                          {make(Declare{best, leader}), make(carried, stmt.location())}},
               stmt.location())};
}

}  // namespace

Program carry_leaders(Program program, const PassContext& /*context*/) {
  Names names(program.host);
  program.host.body =
      rewrite_stmts(program.host.body, [&](const Stmt& stmt) { return carry_in(stmt, names); });
  return program;
}

}  // namespace heddle
