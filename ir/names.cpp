#include "ir/names.h"

#include "ir/uses.h"

namespace heddle::ir {

std::string stem_of(std::string_view name) { return std::string(name.substr(0, name.find('.'))); }

Names::Names(const Function& function) {
  for (const Parameter& parameter : function.parameters) taken_.insert(parameter.var.name);
  for (const auto& [name, var] : declared_vars(function.body)) taken_.insert(name);
}

Var Names::fresh(std::string_view hint, const Type& type) {
  const std::string stem = stem_of(hint);
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number) {
    name = stem + "." + std::to_string(number);
  }
  return {name, type};
}

Var Names::derived(const Var& origin, std::string_view suffix, const Type& type) {
  return fresh(stem_of(origin.name) + "_" + std::string(suffix), type);
}

}  // namespace heddle::ir
