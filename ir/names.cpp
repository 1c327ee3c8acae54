#include "ir/names.h"

#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::ir {

std::string stem_of(std::string_view name) { return std::string(name.substr(0, name.find('.'))); }

Names::Names(const Function& function) {
  for (const Parameter& parameter : function.parameters) older_->insert(parameter.var.name);
  for (const ConstantTable& table : function.tables) older_->insert(table.array.name);
  for (const auto& [name, var] : declared_vars(function.body)) older_->insert(name);
}

bool Names::is_taken(const std::string& name) const {
  return older_->contains(name) || newer_.contains(name);
}

void Names::take(const std::string& name) {
  constexpr size_t most_newer = 128;
  newer_.insert(name);
  if (newer_.size() < most_newer) return;
  if (older_.use_count() > 1) older_ = std::make_shared<Set>(*older_);
  older_->merge(newer_);
}

Var Names::fresh(std::string_view hint, const Type& type) {
  const std::string stem = stem_of(hint);
  const auto numbered = [&](int number) {
    return number == 1 ? stem : stem + "." + std::to_string(number);
  };
  // Past the first few numbers it searches by halves, since a stem may have thousands.
  constexpr int tried_in_turn = 32;
  int taken = 0;
  int free = 1;
  for (; is_taken(numbered(free)); free += free < tried_in_turn ? 1 : free) taken = free;
  while (free - taken > 1) {
    const int middle = (taken + free) / 2;
    (is_taken(numbered(middle)) ? taken : free) = middle;
  }
  const std::string name = numbered(free);
  take(name);
  return {name, type};
}

Block Names::renewed(Block block) {
  const VarSet declared = declared_vars(block);
  // Or a new name could be one that is still to be replaced.
  for (const auto& [name, var] : declared) take(name);
  for (const auto& [name, var] : declared) block = rename(block, var, fresh(name, var.type));
  return block;
}

Var Names::derived(const Var& origin, std::string_view suffix, const Type& type) {
  return fresh(stem_of(origin.name) + "_" + std::string(suffix), type);
}

}  // namespace heddle::ir
