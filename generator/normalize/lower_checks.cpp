#include "generator/normalize/lower_checks.h"

#include <algorithm>

#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/index_facts.h"
#include "generator/normalize/invariance.h"
#include "generator/normalize/steering.h"
#include "ir/checks.h"
#include "ir/names.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

bool is_read_later(const Var& array, const Stmt& loop) {
  const std::vector<Access> accesses = accesses_to(array, accesses_in({loop}));
  CellComparer cells(accesses);
  for (size_t store = 0; store < accesses.size(); ++store) {
    for (size_t load = 0; accesses[store].is_write && load < accesses.size(); ++load) {
      if (!accesses[load].is_write &&
          cells.may_meet(store, load, carried_by(loop.as<ForLoop>()->counter, accesses[store])))
        return true;
    }
  }
  return false;
}

// A count that no check looks at is only left too low.
bool is_unchecked_count(const Var& var, const VarSet& heirs, const Block& body) {
  const auto does_more = [&](const Assign& it) {
    const auto* sum = as_binary(it.value, BinaryOp::Add);
    return it.var == var && (!sum || sum->left != var || !constant_value(sum->right));
  };
  return var.type.is_integer() && !contains_stmt<Assign>(body, does_more) &&
         !is_checked(body, heirs);
}

bool must_stop(const Stmt& stmt) {
  const ForLoop& loop = *stmt.as<ForLoop>();
  if (loop.binding == Binding::Promised) return false;
  const VarSet results = from_outside(written_vars(loop.body), loop.body);
  // One that only checks sizes is not worth a kernel.
  if (results.empty() && !contains_expr<Load>(loop.body)) return true;
  const VarSet assigned = assigned_vars(loop.body);
  return std::ranges::any_of(results, [&](auto& entry) {
    const Var& holder = entry.second;
    const VarSet heirs = heirs_of(holder, loop.body);
    if (!is_steered_by(loop.body, heirs) || is_unchecked_count(holder, heirs, loop.body))
      return false;
    return !holder.type.is_pointer() || assigned.contains(holder.name) ||
           is_read_later(holder, stmt);
  });
}

bool starts_to_fail(const Block& block) { return std::ranges::any_of(block, is_failure); }

// Of the updates that threads can share, this is the cheapest.
Expr with_mark(const Var& flag) { return binary(BinaryOp::BitOr, flag, constant(flag.type, 1)); }

Expr compared_to_zero(BinaryOp op, const Var& flag) {
  return binary(op, flag, constant(flag.type, 0));
}

bool is_harmless(const Stmt& stmt) {
  const auto definition = as_definition(stmt);
  return definition && is_speculable(definition->value);
}

bool moves_pointer(const Stmt& stmt) {
  return stmt.as<Assign>() && stmt.as<Assign>()->var.type.is_pointer();
}

class CheckLowerer {
 public:
  explicit CheckLowerer(const Function& function) : names_(function) {}

  // `report` takes the place of a failure. Unless it jumps, nothing in the block runs after it.
  Block lower(const Block& block, const Block& report) {
    const bool jumps = exits_early(report);
    Block result;
    for (auto at = block.begin(); at != block.end(); ++at) {
      if (!may_fail({*at})) {
        result.push_back(*at);
        continue;
      }
      if (is_failure(*at)) return concat({result, report});
      const auto* branch = at->as<IfThenElse>();
      if (branch && jumps) {
        result.push_back(lower_bodies(*at, report));
        continue;
      }
      const Block rest(at + 1, block.end());
      const bool is_check =
          branch && (starts_to_fail(branch->then_body) || starts_to_fail(branch->else_body));
      if (branch && (rest.empty() || (is_check && std::ranges::none_of(rest, moves_pointer)))) {
        IfThenElse longer = *branch;
        append(starts_to_fail(longer.then_body) ? longer.else_body : longer.then_body, rest);
        return concat({result, {lower_bodies(make(longer, at->location()), report)}});
      }
      const bool stops = !branch && (at->as<While>() || must_stop(*at));
      if (rest.empty() && !jumps && !stops) return concat({result, {lower_bodies(*at, report)}});

      const Var failed = names_.fresh("failed", unsigned_type);
      const Block note = {make(Assign{failed, with_mark(failed)}, at->location())};
      result.push_back(make(Declare{failed, constant(unsigned_type, 0)}, at->location()));
      result.push_back(stops ? stopping(*at, failed, note) : lower_bodies(*at, note));
      if (!jumps) append(result, unless_failed(rest, failed, report));
      result.push_back(
          make(IfThenElse{compared_to_zero(BinaryOp::NotEqual, failed), report}, at->location()));
      if (!jumps) break;
    }
    return result;
  }

 private:
  Stmt lower_bodies(const Stmt& stmt, const Block& report) {
    return map_bodies(stmt, [&](const Block& body) { return lower(body, report); });
  }

  // What only moves values about runs in any case, so that the launcher can still swap buffers.
  Block unless_failed(const Block& block, const Var& failed, const Block& report) {
    auto end = block.begin();
    while (end != block.end() &&
           !(is_harmless(*end) &&
             !intersect(declared_vars({block.begin(), end}), free_vars({end, block.end()}))))
      ++end;
    const Block guarded(block.begin(), end);
    const Block note = {make(Assign{failed, with_mark(failed)})};
    Block result;
    if (!guarded.empty()) {
      result.push_back(make(IfThenElse{compared_to_zero(BinaryOp::Equal, failed),
                                       lower(guarded, end == block.end() ? report : note)},
                            guarded.front().location()));
    }
    if (end == block.end()) return result;
    return concat({result, {*end}, unless_failed({end + 1, block.end()}, failed, report)});
  }

  Stmt stopping(const Stmt& loop, const Var& failed, const Block& note) {
    if (loop.as<While>()) return lower_bodies(loop, concat({note, {make(Exit{ExitKind::Break})}}));
    return map_bodies(loop, [&](const Block& body) { return unless_failed(body, failed, note); });
  }

  Names names_;
};

// `if a { x } else if b { x } else { y }` becomes `if a || b { x } else { y }`, where x notes a
// failure.
Block with_checks_joined(const Stmt& stmt) {
  const auto note_in = [](const IfThenElse* it) {
    const Assign* note = it && it->then_body.size() == 1 ? it->then_body[0].as<Assign>() : nullptr;
    return note && note->var.type == unsigned_type && note->value == with_mark(note->var) &&
                   it->role == BranchRole::Plain
               ? note
               : nullptr;
  };
  const auto* first = stmt.as<IfThenElse>();
  if (!note_in(first) || first->else_body.size() != 1) return {stmt};
  const auto* second = first->else_body[0].as<IfThenElse>();
  if (!note_in(second) || note_in(second)->var != note_in(first)->var) return {stmt};
  return {make(IfThenElse{binary(BinaryOp::Or, first->condition, second->condition),
                          first->then_body, second->else_body},
               stmt.location())};
}

// The condition without those of its alternatives that cannot hold.
Expr still_possible(const Expr& condition, const IndexFacts& facts) {
  const auto* negation = condition.as<Unary>();
  const auto* either =
      negation ? as_binary(negation->operand, BinaryOp::And) : as_binary(condition, BinaryOp::Or);
  if (!either) return facts.rule_out(condition) ? constant(bool_type, 0) : condition;
  const auto rest_of = [&](const Expr& it) {
    return still_possible(negation ? simplify(unary(UnaryOp::Not, it)) : it, facts);
  };
  return simplify(binary(BinaryOp::Or, rest_of(either->left), rest_of(either->right)));
}

// Drops the checks in loops that their bounds, and the checks before, show to pass.
Block without_needless_checks(const Block& block, IndexFacts facts, bool is_in_loop) {
  Block result;
  for (const Stmt& stmt : block) {
    facts.learn_from(stmt);
    const auto* branch = stmt.as<IfThenElse>();
    if (!may_fail({stmt})) {
      result.push_back(stmt);
    } else if (!branch) {
      result.push_back(map_bodies(stmt, [&](const Block& body) {
        return without_needless_checks(body, facts.inside(stmt), true);
      }));
    } else {
      IfThenElse it = *branch;
      const bool is_check = starts_to_fail(it.then_body);
      if (is_check && is_in_loop) it.condition = still_possible(it.condition, facts);
      const IndexFacts otherwise = facts.given(simplify(unary(UnaryOp::Not, it.condition)));
      it.then_body = without_needless_checks(it.then_body, facts.given(it.condition), is_in_loop);
      it.else_body = without_needless_checks(it.else_body, otherwise, is_in_loop);
      if (is_check) facts = otherwise;
      result.push_back(make(it, stmt.location()));
    }
  }
  return result;
}

// The failing side comes first.
Block with_failure_first(const Stmt& stmt) {
  const auto* it = stmt.as<IfThenElse>();
  if (!it || !it->then_body.empty() || !starts_to_fail(it->else_body)) return {stmt};
  return {make(IfThenElse{simplify(unary(UnaryOp::Not, it->condition)), it->else_body},
               stmt.location())};
}

}  // namespace

Program lower_checks(Program program, const PassContext& /*context*/) {
  Block& body = program.host.body;
  if (!may_fail(body)) return program;
  body = rewrite_stmts(simplify(body), with_failure_first);
  body = simplify(without_needless_checks(body, IndexFacts(body), false));
  body = CheckLowerer(program.host).lower(body, {failure(), make(Exit{ExitKind::Return})});
  body = rewrite_stmts(body, with_checks_joined);
  return program;
}

}  // namespace heddle
