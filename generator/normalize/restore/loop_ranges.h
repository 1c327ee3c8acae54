// Gives a loop the plainest bounds that run the same iterations, in the same order.
#pragma once

#include <optional>

#include "generator/analysis/integers/index_facts.h"
#include "generator/normalize/restore/restoration.h"

namespace heddle {

// Moves into the bounds each test of the counter without which the body does nothing.
//
//   for i in 0 .. (n + 7) / 8 * 8: if i < n: body     =>     for i in 0 .. n: body
ir::ForLoop trimmed(ir::ForLoop loop, const IndexFacts& facts);

// One loop for two with the same body, of which the second starts where the first ends.
//
//   for i in 0 .. n / 4 * 4: body; for i in n / 4 * 4 .. n: body     =>     for i in 0 .. n: body
std::optional<ir::ForLoop> joined(const ir::ForLoop& first, const ir::ForLoop& second,
                                  const IndexFacts& facts, Restoration& restoration);

}  // namespace heddle
