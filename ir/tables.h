#pragma once

#include <algorithm>
#include <vector>

#include "ir/program.h"
#include "ir/simplify.h"

namespace heddle::ir {

// Null if `array` is none of the function's.
inline const ConstantTable* table_of(const Function& function, const Var& array) {
  const auto found = std::ranges::find(function.tables, array, &ConstantTable::array);
  return found == function.tables.end() ? nullptr : &*found;
}

// The cell's value, if `expr` loads a known one of `tables`. Otherwise `expr`.
inline Expr from_table(const Expr& expr, const std::vector<ConstantTable>& tables) {
  const auto* cell = expr.type().is_half() ? nullptr : expr.as<Load>();
  const auto table =
      cell ? std::ranges::find(tables, cell->array, &ConstantTable::array) : tables.end();
  if (table == tables.end()) return expr;
  // One outside the table may stand where the C never goes.
  const int64_t at = evaluate(cell->subscripts.front()).value_or(-1);
  return at >= 0 && at < std::ssize(table->values) ? table->values[at] : expr;
}

// All that the function does not declare. Nothing writes a table, so it overlaps no output.
inline std::vector<Parameter> inputs_of(const Function& function) {
  std::vector<Parameter> inputs = function.parameters;
  for (const ConstantTable& it : function.tables)
    inputs.push_back({.var = it.array, .is_restrict = true});
  return inputs;
}

}  // namespace heddle::ir
