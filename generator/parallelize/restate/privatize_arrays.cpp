#include "generator/parallelize/restate/privatize_arrays.h"

#include <algorithm>

#include "generator/parallelize/nests/expand_temporaries.h"

namespace heddle {

using namespace ir;

std::optional<Restatement> privatize_arrays(const Block& region, ScheduleContext& context) {
  const ForLoop* loop = as_lone_loop(region);
  // Steps in time reuse all of their arrays, and none is worth the question.
  const auto is_result = [&](const Access& it) {
    return it.is_write &&
           (uses(it.subscript, loop->counter) || !it.domain.is_static(it.subscript) ||
            it.domain.is_parameter(it.subscript));
  };
  if (!loop || std::ranges::none_of(accesses_in(region), is_result)) return {};
  const Expansion it = expand_refilled(region.front(), context.names);
  if (it.refilled.empty()) return {};
  return Restatement{concat({it.first_values, it.nest, it.last_values}),
                     "each iteration gets its own copy of the arrays that it reuses", it.refilled,
                     it.scratch};
}

}  // namespace heddle
