#include "generator/normalize/pointees.h"

#include <algorithm>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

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
  for (const auto& [name, var] : declared_vars(function.body)) {
    if (var.type.is_pointer()) variables_[name] = {};
  }
  const auto flow = [&](const auto* it) {
    if (!it || !it->value || !it->var.type.is_pointer()) return;
    variables_[it->var.name] = either(of(it->var), of(it->value));
  };
  for (std::map<std::string, Pointee> before; before != variables_;) {
    before = variables_;
    visit_stmts(function.body, [&](const Stmt& stmt) {
      flow(stmt.as<Declare>());
      flow(stmt.as<Assign>());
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

}  // namespace heddle
