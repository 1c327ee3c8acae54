// Rows at an even pitch, in which data decides how far an iteration reaches. They stay apart if
// each keeps to its own cells, which a test of the data can show beforehand.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

// The tests below are serial code that runs `note`, an Evaluate, if a row leaves its cells, and has
// no other effect. They load nothing that the nest stores.

// A loop whose end comes from data gets the row's whole length, and can then be parallel.
//
//   for b: for t in 0 .. length[b]: y[b * pitch + t] = ..
//     =>  for b: for t in 0 .. pitch: if t < length[b]: y[b * pitch + t] = ..
struct PaddedRows {
  ir::Block code;
  ir::Var counter;  // Of that loop.
  ir::Block test;
};

// Of the outermost such loop in the ForLoop `nest`.
std::optional<PaddedRows> with_rows_padded(const ir::Stmt& nest, const ir::Stmt& note);

// Places in a row that come from data are taken to be clamped to it, so that proofs see as much.
//
//   y[i * classes + label[i]]    =>    y[i * classes + min(max(label[i], 0), classes - 1)]
struct ConfinedRows {
  std::function<ir::Block(const ir::Block&)> clamped;  // For the nest, or a part of it.
  ir::Block test;                                      // Empty if their form confines them.
  std::vector<ir::Expr> assumptions;                   // For the launcher.
};

std::optional<ConfinedRows> with_rows_confined(const ir::Stmt& nest, const ir::Stmt& note);

}  // namespace heddle
