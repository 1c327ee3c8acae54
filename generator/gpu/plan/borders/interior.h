// The box of a nest's iterations in which its border tests, clamps, mirrors and wraps all go one
// way.
//
//   parallel i < n: for d in -r .. r + 1: .. a[max(i + d, 0)] + a[(i + 1) % n]
//     =>  parallel i in max(0, r) .. n - 1: for d in -r .. r + 1: .. a[i + d] + a[i + 1]
//
// Inside the box the two bodies do the same. Which way is the usual one is a guess (see
// border_guess.h), and a wrong guess only makes the box small.
#pragma once

#include <optional>

#include "generator/analysis/nest.h"

namespace heddle {

// It has the nest's counters. The launcher can work out its bounds, which never reach outside the
// nest's, though an end may lie before its begin. Nothing if no test folds away.
std::optional<Nest> interior_of(const Nest& nest);

}  // namespace heddle
