#include "generator/gpu/tile/tile_effects.h"

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Expr written_address(const Stmt& stmt) {
  if (const auto* it = stmt.as<Store>()) return address(it->array, it->subscripts);
  const Expr made = call_in(stmt);
  const auto* it = made.as<Call>();
  for (size_t at = 0; it && at < it->arguments.size(); ++at) {
    if (writes_through(*it, at)) return it->arguments[at];
  }
  return {};
}

}  // namespace

TileUses::TileUses(const Block& kernel) {
  visit_stmts(kernel, [&](const Stmt& stmt) {
    const auto* array = stmt.as<Allocate>();
    if (array && array->memory == Memory::Shared) tiles_.emplace(array->array.name, *array);
    if (const auto* it = stmt.as<Declare>(); it && it->var.type.is_pointer() && it->value) {
      for (const auto& [name, var] : used_vars(it->value)) {
        if (tiles_.contains(name)) pointees_.emplace(it->var.name, var);
      }
    }
    if (const auto* it = stmt.as<Routine>()) routines_.emplace(it->name, *it);
  });
}

const Var& TileUses::behind(const Var& array) const {
  return pointees_.contains(array.name) ? pointees_.at(array.name) : array;
}

TileEffects TileUses::effects_of(const Block& block) const {
  TileEffects effects;
  for (const Stmt& stmt : block) add(stmt, effects);
  return effects;
}

void TileUses::add(const Stmt& stmt, TileEffects& effects) const {
  if (stmt.as<Routine>()) return;
  const Call* helper = stmt.as<Evaluate>() ? stmt.as<Evaluate>()->call.as<Call>() : nullptr;
  if (helper && routines_.contains(helper->callee)) {
    const Routine& routine = routines_.at(helper->callee);
    Substitution arguments;
    for (const Var& it : routine.parameters)
      arguments.emplace(it.name, helper->arguments[arguments.size()]);
    for (const Stmt& it : substitute(routine.body, arguments)) add(it, effects);
    return;
  }
  const Expr target = written_address(stmt);
  const auto* to = target.as<Address>();
  const bool fills = to && tiles_.contains(behind(to->array).name);
  const auto note = [&](const Var& named, const std::vector<Expr>& place, VarSet& as_tile,
                        VarSet& as_global) {
    const Var& array = behind(named);
    const bool is_tile = tiles_.contains(array.name);
    if (is_tile) effects.stage_variables.merge(used_vars(place.front()));
    if (is_tile || array.type.is_pointer()) (is_tile ? as_tile : as_global)[array.name] = array;
  };
  const bool adds = has(call_in(stmt), Trait::Atomic);
  if (to) note(to->array, to->subscripts, adds ? effects.added : effects.written, effects.stored);
  if (has(call_in(stmt), Trait::StartsCopy)) effects.awaited[to->array.name] = to->array;
  VarSet read;
  VarSet loaded;
  for (const Expr& operand : operands_of(stmt)) {
    visit_exprs(operand, [&](const Expr& expr) {
      if (const auto* it = expr.as<Load>()) note(it->array, it->subscripts, read, loaded);
      const auto* it = expr.as<Address>();
      if (it && it != to) note(it->array, it->subscripts, read, loaded);
    });
  }
  if (fills && !adds) effects.sources.insert(loaded.begin(), loaded.end());
  if (to && !fills && to->array.type.is_pointer() && !read.empty())
    effects.targets[to->array.name] = to->array;
  effects.read.merge(read);
  effects.loaded.merge(loaded);
  for (const Block* body : bodies_of(stmt)) {
    for (const Stmt& it : *body) add(it, effects);
  }
}

}  // namespace heddle
