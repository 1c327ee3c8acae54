#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/parallelize/nests/parallel_nests.h"
#include "generator/support/pass.h"
#include "ir/names.h"

namespace heddle {

// What scheduling knows of the whole function.
struct ScheduleContext {
  const PassContext& pass;
  std::vector<ir::Parameter> parameters;
  ir::Names names;
  ir::VarSet scratch;  // Arrays that the launcher allocates, which overlap nothing.
  // The loops are reordered already, behind a guard under which their promises are proved.
  bool is_reordered = false;
  ir::VarSet kept_apart;  // From all others, by a guard around the code in hand.
  std::map<std::string, int64_t> table_sizes;  // Of the constant tables, by name.
  // Each level of loops would multiply the attempts within an attempt.
  bool restates_inner_loops = true;
  int restatements = 0;  // That the code in hand comes from.
};

// The test that a launcher makes before it trusts a region's parallel schedule.
struct LaunchGuard {
  ir::Block setup;                   // Declares the span of each array.
  std::vector<ir::Expr> conditions;  // On sizes and on overlap. All must hold.
  std::vector<ir::Expr> in_place;    // As in Kernel.
  // An array's reach has no closed form, so its span is its whole allocation. See measure_reach.h.
  bool asks_allocations = false;
};

bool are_known_apart(const ir::Var& a, const ir::Var& b, const ScheduleContext& context);

LaunchGuard guard_for(const ir::Block& region, const ParallelNests& schedule,
                      ScheduleContext& context);

// Tests the conditions, and that `arrays` are apart from all others. A region that `may_stop_short`
// of its bounds may have arrays that do not reach them.
LaunchGuard guard_of_arrays(const ir::Block& region, const ir::VarSet& arrays,
                            const std::vector<ir::Expr>& conditions, bool may_stop_short,
                            ScheduleContext& context);

// A span that is as wide as its array's allocation, or as the form of its subscripts allows.
struct LooseSpan {
  ir::Var array;
  ir::Expr by_form;  // The second, if there is one.
};
std::optional<LooseSpan> as_loose_span(const ir::Expr& span);

}  // namespace heddle
