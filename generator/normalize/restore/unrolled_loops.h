// Rolls up a loop whose body holds several copies of an iteration, each for the next value of the
// counter.
//
//   for t in 0 .. n / 2                            for i in 0 .. n / 2 * 2
//     for k: w = b[k]                                for k: w = b[k]
//            s += a[2t][k] * w             =>               s += a[i][k] * w
//            r += a[2t + 1][k] * w                   c[i] = s
//     c[2t] = s; c[2t + 1] = r
//
// Copies that follow one another keep their order. Interleaved ones are told apart by what their
// stores need, and the rolled loop must then be parallel. Copies that only add to sums are
// regrouped, and each keeps its own term whole.
#pragma once

#include <optional>

#include "generator/normalize/restore/restoration.h"

namespace heddle {

std::optional<ir::ForLoop> rolled_up(const ir::ForLoop& loop, const IndexFacts& facts,
                                     Restoration& restoration);

}  // namespace heddle
