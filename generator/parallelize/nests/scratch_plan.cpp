#include "generator/parallelize/nests/scratch_plan.h"

#include "generator/analysis/integers/bounds.h"
#include "generator/target/thresholds/placement.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

void Slots::add(const Polynomial& offset, const Polynomial& extent) {
  slot = slot * extent + offset;
  extents.push_back(extent);
}

Polynomial Slots::count() const {
  Polynomial product = 1;
  for (const Polynomial& extent : extents) product = product * extent;
  return product;
}

std::optional<Slots> slots_for(const std::vector<ForLoop>& loops, Domain domain) {
  Slots slots;
  for (const ForLoop& loop : loops) {
    domain = domain.inside(loop);
    const auto first = bound(Polynomial(loop.counter), domain, Side::Lower);
    const auto last = bound(Polynomial(loop.counter), domain, Side::Upper);
    if (!first || !last) return {};
    slots.add(Polynomial(loop.counter) - *first, *last - *first + 1);
  }
  return slots;
}

Expr value_of(const Polynomial& value) { return simplify(without_traps(value.to_expr())); }

Var ScratchPlan::allocate(const Var& like, const Slots& slots) {
  const Var array{like.name, pointer_to(like.type.scalar)};
  for (const Polynomial& extent : slots.extents) require(at_most(1, extent));
  allocations.push_back(make(Allocate{array, {value_of(slots.count())}, Memory::Scratch}));
  bytes_ = bytes_ + slots.count() * array.type.element_bytes();
  return array;
}

void ScratchPlan::require(const Expr& condition) {
  if (evaluate(condition) != 1) append_once(conditions_, condition);
}

std::vector<Expr> ScratchPlan::conditions() const {
  ScratchPlan limited = *this;
  limited.require(at_most(bytes_, thresholds::most_expanded_bytes));
  return limited.conditions_;
}

}  // namespace heddle
