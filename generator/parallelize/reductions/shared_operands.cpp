#include "generator/parallelize/reductions/shared_operands.h"

#include <algorithm>
#include <cstdlib>

#include "generator/analysis/accesses.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/target/thresholds/sums.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The accesses of one kind that lie in the most loops.
struct Deepest {
  size_t depth = 0;
  int64_t bytes = 0;       // The most that one moves on by, in its innermost loop.
  bool is_sparse = false;  // One moves on by more than a few cells.

  void add(const Access& access) {
    const std::vector<Var>& counters = access.domain.counters();
    if (counters.size() > depth) *this = {counters.size()};
    if (counters.size() < depth) return;
    // One that divides its counter takes less than a cell.
    const int64_t stride =
        access.index.slope(counters.back()).value_or(0).as_constant().value_or(-1);
    is_sparse |= stride < 0 || stride > thresholds::widest_shared_stride;
    if (!is_sparse) bytes = std::max(bytes, stride * access.array.type.element_bytes());
  }
};

bool has_known_bounds(const Stmt& sweep, const Domain& launcher) {
  bool are_known = true;
  visit_stmts({sweep}, [&](const Stmt& stmt) {
    if (const auto* it = stmt.as<ForLoop>())
      are_known &= launcher.is_parameter(it->begin + it->end);
  });
  return are_known;
}

}  // namespace

std::optional<SharedOperands> find_shared_operands(const Nest& nest, bool strict_fp, Names& names) {
  if (nest.loops.empty() || !nest.is_rectangular() || !contains_stmt<ForLoop>(nest.body) ||
      contains_stmt<Dot, Reduce, Evaluate, While, Exit>(nest.body)) {
    return {};
  }
  const auto is_long = [](const Stmt& it) {
    return long_loop_depth({it}, thresholds::most_unshared_trips) > 0;
  };
  const auto at = std::ranges::find_if(nest.body, is_long);
  if (std::ranges::count_if(nest.body, is_long) != 1 || !at->as<ForLoop>() ||
      writes_memory({nest.body.begin(), at + 1}) ||
      contains_stmt<Allocate>({nest.body.begin(), at}) ||
      !has_known_bounds(*at, Domain(nest.to_block()))) {
    return {};
  }

  const Var& row = nest.loops.back().counter;
  const ForLoop& loop = *at->as<ForLoop>();
  const VarSet of_row = varying_vars(row, nest.body);
  Deepest own;
  Deepest shared;
  for (const Access& access : accesses_in({*at})) {
    if (!uses(access.subscript, loop.counter) || access.domain.counters().empty()) continue;
    const auto row_step = access.index.slope(row).value_or(0).as_constant().value_or(0);
    // There a thread for each row coalesces.
    if (row_step != 0 && std::abs(row_step) <= thresholds::widest_shared_stride) return {};
    (uses_any(access.subscript, of_row) ? own : shared).add(access);
  }
  const bool is_nested = shared.depth > 1;
  const bool pays = own.depth == 0
                        ? long_loop_depth(loop.body, thresholds::chunk_cells) == 0
                        : own.depth <= shared.depth &&
                              (is_nested || own.bytes <= std::min<int64_t>(shared.bytes, 2));
  if (shared.depth == 0 || shared.is_sparse || own.is_sparse || !pays) return {};

  const Stmt marked = mark_sweeps({nest.body.begin(), at + 1}, strict_fp, names).back();
  if (!as_sweep(marked)) return {};
  ForLoop sweep = *as_sweep(marked);
  sweep.body = with_binding(sweep.body, Binding::Team, Binding::Serial);
  SharedOperands found{nest.body, own.depth > 0};
  found.body[at - nest.body.begin()] = make(sweep, at->location());
  return found;
}

}  // namespace heddle
