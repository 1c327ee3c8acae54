// Sees the rows that a table of pointers leads to as those of one flat array, with a pitch that is
// longer than any of them.
//
//   rows[row_start(rows, table[r]) + c]    <=>    rows[r * pitch + c]
//
// The model has the function's effect where the cells in use of different rows are different cells,
// and no flat array's, wherever one of the two is written. Loops are proved parallel on it, and the
// code that comes of that is then given its rows back.
#pragma once

#include <optional>
#include <vector>

#include "ir/names.h"

namespace heddle {

class RowModel {
 public:
  // Rewrites the function into its model, whose pitches are its first parameters.
  explicit RowModel(ir::Function& function);

  // Both take the model in normal form. The first has loops that walk a pointer count columns.
  ir::Block counting_columns(const ir::Block& body) const;
  // The second marks as Promised the loops whose iterations write rows of their own, at columns
  // that cannot be shown to stay below the pitch. It adds their places to `proved`.
  ir::Block with_own_rows_promised(const ir::Block& body,
                                   std::vector<ir::SourceLocation>& proved) const;

  // `code` comes of the model, by normalizing or by forming kernels. Nothing if a pitch bears on
  // more than subscripts and guards, as where pointers into two rows are compared at `obstacle`.
  std::optional<ir::Block> with_rows(ir::Block code, ir::Names& names, bool is_launcher,
                                     ir::SourceLocation& obstacle) const;

  // The rows that one view of a table leads to.
  struct Family {
    ir::Var pitch, table;
    ir::Var unit;  // The view in whose cells the pitch counts.
    std::vector<ir::Expr> words;
    std::vector<ir::Var> views;
    int depth = 1;  // How many pointers lead to it.
  };

 private:
  std::vector<Family> families_;  // The deepest first.
};

}  // namespace heddle
