#include "generator/analysis/accesses.h"

#include <algorithm>
#include <iterator>

#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct Place {
  Domain domain;
  bool is_conditional = false;
  Substitution flags;  // Bools that keep their first value.

  Place given(const Expr& condition, bool holds) const {
    return {domain.given(flags.empty() ? condition : substitute(condition, flags), holds), true,
            flags};
  }
};

void record(const Var& array, const Expr& subscript, bool is_write, const Place& place,
            const SourceLocation& location, std::vector<Access>& accesses) {
  if (!array.type.is_pointer()) return;
  accesses.push_back({array, subscript, Polynomial(subscript), is_write, place.is_conditional,
                      place.domain, location});
}

void collect(const Expr& expr, const Place& place, std::vector<Access>& accesses) {
  if (const auto it = as_lazy(expr)) {
    collect(it->condition, place, accesses);
    collect(it->if_true, place.given(it->condition, true), accesses);
    collect(it->if_false, place.given(it->condition, false), accesses);
    return;
  }
  for (const Expr& operand : operands_of(expr)) collect(operand, place, accesses);
  if (const auto* it = expr.as<Load>()) {
    record(it->array, it->subscripts.front(), false, place, it->location, accesses);
  }
}

// What is known in a While that counts, though it may stop early: a search along a row.
Domain domain_in_search(const Block& block, const Stmt& stmt, const Domain& outer) {
  const While& loop = *stmt.as<While>();
  const Assign* step = loop.next.size() == 1 ? loop.next.front().as<Assign>() : nullptr;
  if (!step || step->var.type.element_bytes() < 4 || !step->var.type.is_signed()) return outer;
  const auto amount = (Polynomial(step->value) - Polynomial(step->var)).as_constant();
  if (!amount || assigned_vars(loop.body).contains(step->var.name)) return outer;
  for (const Stmt* before = &stmt; before != block.data();) {
    --before;
    const auto* declare = before->as<Declare>();
    if (declare && declare->var == step->var && declare->value) {
      return outer.stepping(step->var, declare->value, *amount > 0);
    }
    if (assigned_vars({*before}).contains(step->var.name)) break;
  }
  return outer;
}

// Returns whether the block may exit early, so that a chain of branches is searched only once.
bool collect(const Block& block, Place place, std::vector<Access>& accesses) {
  bool exits = false;
  for (const Stmt& stmt : block) {
    place.is_conditional |= exits;
    if (!stmt.as<IfThenElse>()) exits |= exits_early({stmt});
    if (const auto* loop = stmt.as<While>()) {
      const Place repeated{domain_in_search(block, stmt, place.domain), true};
      collect(loop->condition, repeated, accesses);
      collect(loop->body, repeated.given(loop->condition, true), accesses);
      collect(loop->next, {place.domain, true}, accesses);
      continue;
    }
    for (const Expr& operand : operands_of(stmt)) collect(operand, place, accesses);
    if (const auto* it = stmt.as<Declare>(); it && it->value && it->var.type.is_bool() &&
                                             place.domain.is_static(it->value) &&
                                             !assigned_vars(block).contains(it->var.name))
      place.flags[it->var.name] = it->value;
    if (const auto* it = stmt.as<Store>()) {
      record(it->array, it->subscripts.front(), true, place, stmt.location(), accesses);
    } else if (const auto* loop = stmt.as<ForLoop>()) {
      const bool may_stop = place.is_conditional || exits_early(loop->body);
      collect(loop->body, {place.domain.inside(*loop), may_stop, place.flags}, accesses);
    } else if (const auto* branch = stmt.as<IfThenElse>()) {
      exits |= collect(branch->then_body, place.given(branch->condition, true), accesses);
      exits |= collect(branch->else_body, place.given(branch->condition, false), accesses);
    } else {
      for (const Block* body : bodies_of(stmt)) collect(*body, {place.domain, true}, accesses);
    }
  }
  return exits;
}

}  // namespace

bool Access::is_inside(const Var& counter) const {
  return std::ranges::find(domain.counters(), counter) != domain.counters().end();
}

std::vector<Access> accesses_in(const Block& region) { return accesses_in(region, Domain(region)); }

std::vector<Access> accesses_in(const Block& part, const Domain& place) {
  std::vector<Access> accesses;
  collect(part, {place}, accesses);
  return accesses;
}

std::vector<Access> accesses_to(const Var& array, const std::vector<Access>& accesses) {
  std::vector<Access> chosen;
  std::ranges::copy_if(accesses, std::back_inserter(chosen),
                       [&](const Access& access) { return access.array == array; });
  return chosen;
}

}  // namespace heddle
