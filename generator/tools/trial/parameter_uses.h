// What a function does with each of its parameters, which decides the values to try it with.
#pragma once

#include <set>
#include <string>

#include "ir/program.h"
#include "templates/trial/subject.h"

namespace heddle {

// Sets of variables, by name. Values are followed through any variables between.
struct ParameterUses {
  std::set<std::string> in_bounds;      // Scalars and arrays whose values decide a loop's trips,
  std::set<std::string> in_subscripts;  // or a subscript.
  std::set<std::string> inputs;         // Arrays whose first access is a load.
  std::set<std::string> written;
  std::set<std::string> tested_for_null;
};

// Both take a serial function in normal form.
ParameterUses parameter_uses(const ir::Function& normal);
heddle_trial::Traits traits_of(const ir::Function& normal);

}  // namespace heddle
