#include "generator/parallelize/nests/jam.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class Jammer {
 public:
  Jammer(const Block& body, const Jam& jam, Names& names)
      : jam_(jam), varying_(varying_vars(jam.counter, body)), names_(names) {}

  bool has_failed() const { return has_failed_; }

  Block divided(Block rest) {
    Block code;
    while (!rest.empty()) {
      const auto outside =
          std::ranges::find_if(rest, [&](const Stmt& it) { return stays_outside(it); });
      if (outside == rest.begin()) {
        code.push_back(map_bodies(rest.front(), [&](const Block& it) { return divided(it); }));
        rest.erase(rest.begin());
        continue;
      }
      Block run(rest.begin(), outside);
      rest.erase(rest.begin(), outside);
      has_failed_ |= jam_.holds_outer_loop(run);
      widen_lasting_vars(run, rest, code);
      code.push_back(jam_.for_each(run));
    }
    return code;
  }

 private:
  // Whether the statement is the same for all the iterations, but for what its bodies hold. A cell
  // that all iterations load is one that none of several stores.
  bool stays_outside(const Stmt& stmt) const {
    const auto varies = [&](const Expr& it) { return uses_any(it, varying_); };
    if (std::ranges::any_of(operands_of(stmt), varies)) return false;
    if (const auto* it = stmt.as<Declare>()) return !varying_.contains(it->var.name);
    if (!jam_.holds_outer_loop({stmt}) || stmt.as<While>()) return false;
    return std::ranges::none_of(bodies_of(stmt), [](const Block* it) { return exits_early(*it); });
  }

  void widen_lasting_vars(Block& run, Block& later, Block& allocations) {
    const VarSet needed = free_vars(later);
    for (const auto& [name, var] : declared_vars(run)) {
      if (!needed.contains(name)) continue;
      has_failed_ |= !var.type.is_value();
      if (has_failed_) return;
      const Var array = names_.derived(var, jam_.suffix, array_of(var.type.scalar, 1));
      allocations.push_back(make(Allocate{array, {jam_.extent}}));
      run = through_cell(run, var, array, jam_.offset);
      later = through_cell(later, var, array, jam_.offset);
    }
  }

  const Jam& jam_;
  const VarSet varying_;
  Names& names_;
  bool has_failed_ = false;
};

}  // namespace

VarSet varying_vars(const Var& counter, const Block& body) {
  VarSet varying = assigned_vars(body);
  varying.emplace(counter.name, counter);
  visit_stmts(body, [&](const Stmt& stmt) {
    if (const auto* it = stmt.as<Allocate>()) varying.emplace(it->array.name, it->array);
    const auto* it = stmt.as<Declare>();
    if (it && (!it->value || uses_any(it->value, varying))) varying.emplace(it->var.name, it->var);
  });
  return varying;
}

std::optional<Block> jammed(const Block& body, const Jam& jam, Names& names) {
  Jammer jammer(body, jam, names);
  const Block code = jammer.divided(body);
  return jammer.has_failed() ? std::nullopt : std::optional(code);
}

}  // namespace heddle
