// Works out values that kernels come up with, before those run or after.
//
//   parallel i: x[i] += v[i]; note(x[i])    =>    before: for i: note(x[i] + v[i])
//                                                 after:  for i: note(x[i])
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "ir/names.h"

namespace heddle {

// Gives a variable to each cell that one iteration, `body`, may store and load again, is sure to
// touch, and plainly tells from the others. The stores stay, since an input may be that array in
// place.
ir::Block with_stores_forwarded(ir::Block body, ir::Names& names);

enum class Moment : uint8_t { Before, After };

// Gives the statements that note what is wanted of a statement, which go before it. They are Reduce
// into variables of the caller's, or Evaluate.
using NoteTaker = std::function<ir::Block(const ir::Stmt&)>;

// Serial code that takes the notes, has no other effect, and loads only what the kernels would.
// `code` is launcher code with plain nests. Nothing if a note needs a value that memory does not
// hold at that moment. The guard must keep arrays apart, but for each kernel's in_place.
std::optional<ir::Block> replay(const ir::Block& code, Moment moment, const NoteTaker& take_notes,
                                ir::Names& names);

}  // namespace heddle
