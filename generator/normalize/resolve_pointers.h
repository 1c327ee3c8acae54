// Splits every pointer variable into the array that it names and an offset, so that no Address
// remains.
//
//   let row = &a[i64(i * n)]     =>    let row_offset = i64(i * n)
//   row[i64(j)] = 0.0f                 a[row_offset + i64(j)] = 0.0f
//
// An access names a parameter or local array when no other can reach it. Otherwise the variable
// stays, holds only null or a parameter's own value, and has an offset beside it if it needs one.
// Two things are refused: a choice at run time that involves a local array, and a comparison of
// pointers that were moved within what may be different arrays.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program resolve_pointers(ir::Program program, const PassContext& context);

}  // namespace heddle
