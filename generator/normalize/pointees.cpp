#include "generator/normalize/pointees.h"

#include <algorithm>

#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"

namespace heddle {
namespace {

using namespace ir;

Pointee either(Pointee one, Pointee other) {
  one.arrays.merge(other.arrays);
  one.may_be_null |= other.may_be_null;
  one.may_be_unknown |= other.may_be_unknown;
  one.is_moved |= other.is_moved;
  return one;
}

}  // namespace

const Var* Pointee::sole_array() const {
  return arrays.size() == 1 && !may_be_unknown ? &arrays.begin()->second : nullptr;
}

Pointees::Pointees(const Function& function) {
  for (const auto& [name, var] : pointers_among(declared_vars(function.body)))
    variables_[name] = {};
  for (std::map<std::string, Pointee> before; before != variables_;) {
    before = variables_;
    visit_stmts(function.body, [&](const Stmt& stmt) {
      if (const auto it = as_definition(stmt); it && it->var.type.is_pointer())
        variables_[it->var.name] = either(of(it->var), of(it->value));
    });
  }
}

Pointee Pointees::of(const Expr& pointer) const {
  if (const auto* var = pointer.as<Var>()) {
    const auto found = variables_.find(var->name);
    return found == variables_.end() ? Pointee{VarSet{{var->name, *var}}} : found->second;
  }
  if (const auto* it = pointer.as<Address>()) {
    Pointee pointee = of(it->array);
    pointee.is_moved |=
        std::ranges::any_of(it->subscripts, [](const Expr& index) { return evaluate(index) != 0; });
    return pointee;
  }
  if (const auto* it = pointer.as<Select>()) return either(of(it->if_true), of(it->if_false));
  return pointer.as<IntConst>() ? Pointee{.may_be_null = true} : Pointee{.may_be_unknown = true};
}

Overlaps::Overlaps(const Function& function, bool assume_none)
    : parameters_(inputs_of(function)), pointees_(function), assume_none_(assume_none) {}

bool Overlaps::may_meet(const Var& one, const Var& other) const {
  const Pointee first = pointees_.of(one);
  const Pointee second = pointees_.of(other);
  if (first.may_be_unknown || second.may_be_unknown) return true;
  if (first.arrays.empty() || second.arrays.empty()) return true;
  return std::ranges::any_of(first.arrays, [&](const auto& a) {
    return std::ranges::any_of(second.arrays,
                               [&](const auto& b) { return arrays_may_meet(a.second, b.second); });
  });
}

bool Overlaps::arrays_may_meet(const Var& one, const Var& other) const {
  const auto a = std::ranges::find(parameters_, one, &Parameter::var);
  const auto b = std::ranges::find(parameters_, other, &Parameter::var);
  if (a == b || a == parameters_.end() || b == parameters_.end()) return true;
  const bool are_other_fields = !a->view_of.empty() && a->view_of == b->view_of;
  return !assume_none_ && !a->is_restrict && !b->is_restrict && !are_other_fields;
}

}  // namespace heddle
