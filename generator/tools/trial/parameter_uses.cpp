#include "generator/tools/trial/parameter_uses.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <map>
#include <string_view>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;
using NameSet = std::set<std::string>;

// A cell's value comes from its array, and not from its subscripts.
void add_sources(const Expr& expr, NameSet& sources) {
  if (const auto* var = expr.as<Var>()) {
    sources.insert(var->name);
  } else if (const auto* cell = expr.as<Load>()) {
    sources.insert(cell->array.name);
  } else if (const auto* place = expr.as<Address>()) {
    sources.insert(place->array.name);
  } else if (const auto* choice = expr.as<Select>(); choice && expr.type().is_pointer()) {
    add_sources(choice->if_true, sources);
    add_sources(choice->if_false, sources);
  } else if (expr) {
    for (const Expr& operand : operands_of(expr)) add_sources(operand, sources);
  }
}

class UseFinder {
 public:
  explicit UseFinder(const Block& body) {
    visit_stmts(body, [&](const Stmt& stmt) { note_flow(stmt); });
    visit_stmts(body, [&](const Stmt& stmt) { note_accesses(stmt); });
  }

  ParameterUses uses() && {
    uses_.in_bounds = with_sources(uses_.in_bounds);
    uses_.in_subscripts = with_sources(uses_.in_subscripts);
    return std::move(uses_);
  }

 private:
  void note_flow(const Stmt& stmt) {
    if (const auto* declare = stmt.as<Declare>())
      add_sources(declare->value, sources_[declare->var.name]);
    if (const auto* assign = stmt.as<Assign>())
      add_sources(assign->value, sources_[assign->var.name]);
    if (const auto* store = stmt.as<Store>(); store && !store->array.type.is_pointer()) {
      add_sources(store->value, sources_[store->array.name]);
    }
    if (const auto* loop = stmt.as<While>()) add_sources(loop->condition, uses_.in_bounds);
    if (const auto* loop = stmt.as<ForLoop>()) {
      add_sources(loop->begin, uses_.in_bounds);
      add_sources(loop->end, uses_.in_bounds);
    }
  }

  void note_accesses(const Stmt& stmt) {
    for (const Expr& operand : operands_of(stmt)) {
      visit_exprs(operand, [&](const Expr& expr) {
        if (const auto* cell = expr.as<Load>())
          note_access(cell->array, cell->subscripts, &uses_.inputs);
        if (const auto* place = expr.as<Address>())
          note_access(place->array, place->subscripts, nullptr);
        if (const auto* test = expr.as<Cast>(); test && test->operand.type().is_pointer()) {
          add_sources(test->operand, uses_.tested_for_null);
        }
      });
    }
    if (const auto* store = stmt.as<Store>())
      note_access(store->array, store->subscripts, &uses_.written);
  }

  void note_access(const Var& array, const std::vector<Expr>& subscripts, NameSet* kind) {
    for (const Expr& subscript : subscripts) add_sources(subscript, uses_.in_subscripts);
    if (kind == nullptr || !array.type.is_pointer()) return;
    for (const std::string& name : with_sources({array.name})) {
      if (kind == &uses_.written || !uses_.written.contains(name)) kind->insert(name);
    }
  }

  NameSet with_sources(NameSet names) {
    for (size_t known = 0; known != names.size();) {
      known = names.size();
      for (const std::string& name : NameSet(names)) names.merge(NameSet(sources_[name]));
    }
    return names;
  }

  std::map<std::string, NameSet> sources_;
  ParameterUses uses_;
};

bool multiplies_up(const Assign& assign) {
  const auto* product = assign.value.as<Binary>();
  return product != nullptr && product->op == BinaryOp::Mul && assign.var.type.is_float() &&
         (product->left == assign.var || product->right == assign.var);
}

}  // namespace

ParameterUses parameter_uses(const Function& normal) { return UseFinder(normal.body).uses(); }

heddle_trial::Traits traits_of(const Function& normal) {
  heddle_trial::Traits traits{};
  visit_exprs(normal.body, [&](const Expr& expr) {
    traits.picks_zeros |= as_call(expr, Intrinsic::Fmin) || as_call(expr, Intrinsic::Fmax);
    traits.calls_libm |=
        (has(expr, Trait::Libm) && !has(expr, Trait::Exact)) || has(expr, Trait::Rounds);
  });
  visit_stmts(normal.body, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (loop == nullptr) return;
    const VarSet own = declared_vars(loop->body);
    visit_stmts(loop->body, [&](const Stmt& inner) {
      const auto* assign = inner.as<Assign>();
      traits.multiplies_up |= assign && !own.contains(assign->var.name) && multiplies_up(*assign);
    });
  });
  return traits;
}

}  // namespace heddle
