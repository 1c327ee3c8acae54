// Tells the conflicts that a loop's text shows from those that only its data could bring about.
//
//   y[i] = y[i - 1] + x[i]       certain        y[to[i]] = x[i]       a matter of data
//   for k: t[k] = x[i][k]; ..    certain        y[i] = y[i + gap]     a matter of `gap`
#pragma once

#include "ir/stmt.h"

namespace heddle {

// Whether two iterations of the ForLoop `loop`, which stands somewhere in `region`, share a cell
// that one of them writes, as soon as there are enough of them. False means "not shown".
bool has_certain_conflict(const ir::Block& region, const ir::Stmt& loop);

}  // namespace heddle
