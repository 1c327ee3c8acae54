#include "generator/gpu/plan/teams/join_exponentials.h"

#include <algorithm>
#include <vector>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/align_rows.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool adds_exponentials_below(const Reduce& sum, const Reduce& peak) {
  const Expr& key = peak.values.front();
  const Expr& greatest = peak.cells.front();
  const bool is_maximum = peak.op == ReduceOp::FloatMax || seeks_greatest(without_restart(peak.op));
  return is_maximum && key.type().is_float() && greatest.type() == key.type() &&
         sum.op == ReduceOp::Add && sum.cells.front().as<Var>() &&
         sum.cells.front().type() == key.type() &&
         sum.values.front() == call(key.type(), Intrinsic::Exp, {key - greatest});
}

// What takes the place of two sweeps and the code between them, or nothing.
Block joined(const Stmt& first, const Block& between, const ForLoop& second, Names& names) {
  ForLoop both = *as_sweep(first);
  if (both.begin != second.begin || both.end != second.end || is_scan(both) ||
      holds_sweep(between) || writes_memory(between) || exits_early(between) ||
      intersect(assigned_vars(between), free_vars({first}))) {
    return {};
  }
  const std::vector<Reduce> peaks = bare_updates(both.body);
  const std::vector<Reduce> sums =
      bare_updates(substitute(second.body, {{second.counter.name, both.counter}}));
  if (sums.size() != 1) return {};
  const auto peak = std::ranges::find_if(
      peaks, [&](const Reduce& it) { return adds_exponentials_below(sums.front(), it); });
  if (peak == peaks.end()) return {};

  const Var& sum = *sums.front().cells.front().as<Var>();
  const Var scaled = names.derived(sum, "scaled", sum.type);
  const Var shift = names.derived(sum, "shift", sum.type);
  both.body.push_back(
      make(Reduce{ReduceOp::Add, {scaled, shift}, {constant(sum.type, 1), peak->values.front()}}));
  Block code = {make(Declare{scaled, constant(sum.type, 0)}),
                make(Declare{shift, lowest_shift(sum.type)}), make(both, first.location())};
  append(code, between);
  const Expr unit = call(sum.type, Intrinsic::Exp, {shift - peak->cells.front()});
  code.push_back(
      make(IfThenElse{less(both.begin, both.end), {make(Assign{sum, sum + scaled * unit})}}));
  return code;
}

}  // namespace

Block join_exponentials(Block body, Names& names) {
  for (auto first = std::ranges::find_if(body, as_sweep); first != body.end();) {
    const auto second = std::find_if(first + 1, body.end(), as_sweep);
    if (second == body.end()) break;
    const Block code = joined(*first, {first + 1, second}, *as_sweep(*second), names);
    first = code.empty() ? second
                         : body.insert(body.erase(first, second + 1), code.begin(), code.end());
    first = std::find_if(first + std::ssize(code), body.end(), as_sweep);
  }
  return body;
}

}  // namespace heddle
