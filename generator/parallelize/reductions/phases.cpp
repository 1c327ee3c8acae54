#include "generator/parallelize/reductions/phases.h"

#include <ranges>

#include "generator/analysis/sweeps.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

Phases::Phases(const Nest& nest, const VarSet& changing_arrays, Names& names)
    : nest_(nest), names_(names), changing_(changing_arrays) {
  changing_.merge(assigned_vars(nest.body));
  for (const Stmt& stmt : nest.body) {
    const auto* declare = stmt.as<Declare>();
    if (declare && !can_wait(stmt)) changing_.emplace(declare->var.name, declare->var);
  }
}

bool Phases::can_wait(const Stmt& stmt) const {
  const auto* declare = stmt.as<Declare>();
  return declare && (!declare->value || !uses_any(declare->value, changing_));
}

bool Phases::is_repeatable(const Stmt& stmt) const {
  return stmt.as<Declare>() && !changing_.contains(stmt.as<Declare>()->var.name);
}

Block Phases::with_inputs(const Block& code) const {
  Block result = code;
  VarSet needed = free_vars(code);
  for (const Stmt& stmt : std::views::reverse(nest_.body)) {
    const auto* declare = stmt.as<Declare>();
    if (!declare || !needed.contains(declare->var.name)) continue;
    const Var& var = declare->var;
    result.insert(result.begin(),
                  is_repeatable(stmt)
                      ? stmt
                      : make(Declare{var, load(saved_.at(var.name), {iteration_number(nest_)})}));
    needed.merge(free_vars({result.front()}));
  }
  return result;
}

Block Phases::outputs(const Block& code, const Block& later, Block& launcher) {
  VarSet defined = declared_vars(code);
  defined.merge(assigned_vars(code));
  const VarSet needed = free_vars(later);
  Block stores;
  for (const Stmt& stmt : nest_.body) {
    const auto* declare = stmt.as<Declare>();
    if (!declare || is_repeatable(stmt)) continue;
    const Var& var = declare->var;
    if (!defined.contains(var.name) || !needed.contains(var.name)) continue;
    if (!saved_.contains(var.name)) {
      saved_[var.name] = names_.derived(var, "saved", pointer_to(var.type.scalar));
      launcher.push_back(
          make(Allocate{saved_[var.name], {iteration_count(nest_)}, Memory::Scratch}));
    }
    stores.push_back(make(Store{saved_[var.name], {iteration_number(nest_)}, var}));
  }
  return stores;
}

}  // namespace heddle
