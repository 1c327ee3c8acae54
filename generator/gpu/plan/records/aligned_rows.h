// Walks short rows as one loop of vectors, where the launcher finds that each row is whole, aligned
// vectors in every array.
//
//   parallel t, h, d < n: y[(h * m + t) * n + d] = x[(t * k + h) * n + d]
//     =>  if n % 4 == 0 and x, y are aligned: a thread for each t, h and 4 of d
//
// Rows then have no head or remainder, and need not run on from one to the next.
#pragma once

#include <optional>

#include "generator/gpu/plan/candidate.h"

namespace heddle {

// Nothing where the rows of all arrays run on, so that one long loop would do as well, unless
// neighbouring iterations share cells.
std::optional<Candidate> as_aligned_rows(const Nest& nest, const KernelSite& site);

}  // namespace heddle
