// Marks loops as scans.
//
//   for i: s += x[i]; y[i] = s   =>   team i: reduce add s, x[i]; y[i] = s
//
// The loop holds no other. Each variable that it carries changes only by one associative operation,
// and is_sound_scan holds. Under --strict-fp, sums and products of floats keep their order.
#pragma once

#include <optional>

#include "generator/parallelize/nests/carry_cells.h"

namespace heddle {

bool has_form_of_scan(const ir::ForLoop& loop);

// Whether the statement is a loop that may be worth trying.
bool may_be_scan(const ir::Stmt& stmt);

// The scan in its frame, if the loop is one.
std::optional<ir::Block> as_scan(const FramedLoop& framed, bool strict_fp);

// Marks the scans outside the block's sweeps, but for those that store at a running count.
ir::Block mark_scans(const ir::Block& body, bool strict_fp, ir::Names& names);

}  // namespace heddle
