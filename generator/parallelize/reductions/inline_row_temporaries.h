// Works the cells of a local array out where they are used, so that no one thread must hold them.
//
//   local e[256]                      for c: sum += exp(x[c])
//   for c: e[c] = exp(x[c])      =>   for c: y[c] = exp(x[c]) / sum
//          sum += e[c]
//   for c: y[c] = e[c] / sum
//
// One store must fill the array, from values that do not change, and loops with the same bounds
// must each read only their own iteration's cell. Loads move later, which the caller must allow
// for.
#pragma once

#include "ir/stmt.h"

namespace heddle {

ir::Block inline_row_temporaries(ir::Block body);

}  // namespace heddle
