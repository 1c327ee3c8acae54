// Works out, before a region's kernels run, values that they will come up with.
//
//   parallel i: x[i] += v[i]; note(x[i])    =>    for i: note(x[i] + v[i])
#pragma once

#include <functional>
#include <optional>

#include "ir/names.h"

namespace heddle {

// Gives the statements that note what is wanted of a statement, which go before it. They are Reduce
// into variables of the caller's, or Evaluate.
using NoteTaker = std::function<ir::Block(const ir::Stmt&)>;

// Serial code that takes the notes, has no other effect, and loads only what the kernels would.
// `code` is launcher code with plain nests. Nothing if a note needs a value that passes
// through memory. The guard must keep arrays apart, but for each kernel's in_place.
std::optional<ir::Block> look_ahead(const ir::Block& code, const NoteTaker& take_notes,
                                    ir::Names& names);

}  // namespace heddle
