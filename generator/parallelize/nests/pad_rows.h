// Gives a loop whose end comes from data the length of the padded row that it stores along. It can
// then be parallel like any other.
//
//   for b: for t in 0 .. length[b]: y[b * pitch + t] = ..
//     =>  for b: for t in 0 .. pitch: if t < length[b]: y[b * pitch + t] = ..
//
// That is right where no row is longer than the pitch, and where nothing changes the lengths.
#pragma once

#include <optional>

#include "ir/stmt.h"

namespace heddle {

struct PaddedRows {
  ir::Block code;
  ir::Var counter;  // Of that loop.
  // Runs `note` if a row is too long. It loads only what the C is sure to, at cells that no data
  // picks.
  ir::Block test;
};

// Of the outermost such loop in the ForLoop `nest`. `note` is a Store.
std::optional<PaddedRows> with_rows_padded(const ir::Stmt& nest, const ir::Stmt& note);

}  // namespace heddle
