#pragma once

#include <algorithm>
#include <vector>

#include "ir/program.h"

namespace heddle::ir {

// Null if `array` is none of the function's.
inline const ConstantTable* table_of(const Function& function, const Var& array) {
  const auto found = std::ranges::find(function.tables, array, &ConstantTable::array);
  return found == function.tables.end() ? nullptr : &*found;
}

// All that the function does not declare. Nothing writes a table, so it overlaps no output.
inline std::vector<Parameter> inputs_of(const Function& function) {
  std::vector<Parameter> inputs = function.parameters;
  for (const ConstantTable& it : function.tables)
    inputs.push_back({.var = it.array, .is_restrict = true});
  return inputs;
}

}  // namespace heddle::ir
