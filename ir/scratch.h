// The scratch arrays of the source, which a function allocates before all else. To the passes each
// is a restricted parameter.
#pragma once

#include <algorithm>

#include "ir/program.h"
#include "ir/uses.h"

namespace heddle::ir {

inline Block leading_scratch(const Block& body) {
  return {body.begin(), std::ranges::find_if(body, [](const Stmt& it) {
            return !it.as<Allocate>() || it.as<Allocate>()->memory != Memory::Scratch;
          })};
}

// Gives the allocations.
inline Block pass_scratch_in(Function& function) {
  Block scratch = leading_scratch(function.body);
  function.body.erase(function.body.begin(), function.body.begin() + std::ssize(scratch));
  for (const Stmt& it : scratch)
    function.parameters.push_back({.var = it.as<Allocate>()->array, .is_restrict = true});
  return scratch;
}

inline void allocate_scratch_again(Function& function, const Block& scratch) {
  function.parameters.resize(function.parameters.size() - scratch.size());
  for (const Stmt& it : scratch) {
    if (used_vars(function.body).contains(it.as<Allocate>()->array.name))
      function.body.insert(function.body.begin(), it);
  }
}

}  // namespace heddle::ir
