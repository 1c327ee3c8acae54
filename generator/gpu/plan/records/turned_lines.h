// A tile of two loops, for a nest whose arrays are contiguous along different ones. All arrays pass
// through shared memory as lines, so cells of any size, and whole records, move as vectors. The
// launcher shapes the tile, which spans all of a loop that is short.
#pragma once

#include <optional>

#include "generator/gpu/plan/candidate.h"
#include "generator/gpu/plan/records/inner_loops.h"

namespace heddle {

// The loop along which each record lies next to the last, or nearly. The innermost of several.
int line_axis(const ir::Stream& record, const Nest& nest, const InnerLoops& inner);

// Its test keeps out arrays in place, and inner loops that are too long.
std::optional<Candidate> turned_lines(const Nest& nest, const KernelSite& site);

// The same where the innermost loop walks a record of run-time length, such as a pixel's channels.
std::optional<Candidate> turned_records(Nest nest, const KernelSite& site);

}  // namespace heddle
