// Puts a constant table's value in the place of each load whose subscript is known. A short loop
// that takes subscripts from a table is written out, so that its cells become known too.
//
//   table d: i32[-1, 1]; for q < 2: sum += x[i + d[q]]    =>    sum += x[i - 1]; sum += x[i + 1]
//
// A table of structs keeps only the fields that are read.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

// For a part of the function, in which a later pass has made subscripts known.
ir::Block with_tables_folded(const ir::Block& block, const ir::Function& host);

ir::Program fold_tables(ir::Program program, const PassContext& context);

}  // namespace heddle
