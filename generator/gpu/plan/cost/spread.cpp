#include "generator/gpu/plan/cost/spread.h"

#include <algorithm>
#include <cmath>

#include "generator/target/thresholds/cost.h"

namespace heddle::cost {
namespace {

using namespace ir;

double count(const Expr& expr, const Sizes& sizes) {
  return std::max(1.0, sizes.value_of(expr).value_or(1));
}

// Sweeps with no digits of their own are shared as the first one is.
int axis_for(const TracedLoop& loop, const Digits& digits, const Trace& trace, const Plan& plan) {
  const int own = plan.axis_of(loop.counter);
  if (own == no_axis || loop.binding != Binding::Team || !digits_along(digits, own).empty())
    return own;
  const auto first = std::ranges::find_if(trace.loops, [&](const TracedLoop& it) {
    return it.binding == Binding::Team && plan.axis_of(it.counter) != no_axis;
  });
  return plan.axis_of(first->counter);
}

LoopSpread as_laid_out(const TracedLoop& loop, const Trace& trace, const Plan& plan,
                       const Sizes& sizes) {
  LoopSpread it;
  const Digits threads = plan.layout.threads();
  const int axis = axis_for(loop, threads, trace, plan);
  if (axis == no_axis) return it;
  double free_lanes = sizes.target().warp_lanes;
  for (const Digit& digit : threads) {
    const double extent = count(digit.extent, sizes);
    const double lanes = std::min(extent, free_lanes);
    free_lanes = std::ceil(free_lanes / lanes);
    if (digit.axis != axis) continue;
    if (it.threads == 1) it.lane_step = count(digit.stride, sizes);
    it.threads *= extent;
    it.lanes *= lanes;
  }
  const Digits& registers = plan.layout.registers;
  it.at_once = count(count_along(registers, axis_for(loop, registers, trace, plan)), sizes);
  return it;
}

// Threads stride over a tile of records, so it alone says what a block takes. Null if there is
// none.
Expr side_of_lines(const Plan& plan, int axis) {
  if (plan.streams.empty() || !plan.streams.front().record) return {};
  const Digits sides = digits_along(plan.streams.front().layout.offsets, axis);
  return sides.empty() ? Expr() : sides.front().extent;
}

// A block that is wider than its row takes several rows, as heddle::block_for shapes it.
void fold_block(LoopSpread& rows, LoopSpread& row, double trips) {
  while (row.threads >= 2 && row.threads / 2 * row.at_once >= trips) {
    row.threads /= 2;
    rows.threads *= 2;
    rows.lane_step = rows.at_once;
    if (row.lanes <= row.threads) continue;
    row.lanes /= 2;
    rows.lanes *= 2;
  }
}

}  // namespace

Spread spread_of(const Trace& trace, const Kernel& kernel, const Plan& plan, const Sizes& sizes) {
  Spread spread;
  for (const TracedLoop& loop : trace.loops)
    spread.loops.push_back(as_laid_out(loop, trace, plan, sizes));
  const size_t depth = std::ranges::count(trace.loops, Binding::Parallel, &TracedLoop::binding);
  if (depth > 1 && !kernel.block && !side_of_lines(plan, static_cast<int>(depth) - 1) &&
      plan.layout.threads().size() == 1)
    fold_block(spread.loops[depth - 2], spread.loops[depth - 1], trace.loops[depth - 1].trips);

  for (size_t at = 0; at < trace.loops.size(); ++at) {
    const TracedLoop& loop = trace.loops[at];
    LoopSpread& it = spread.loops[at];
    const double share = std::ceil(loop.trips / it.threads);
    if (const Expr side = side_of_lines(plan, plan.axis_of(loop.counter))) {
      it.a_block = std::min(loop.trips, count(side, sizes));
      it.a_thread = std::ceil(it.a_block / it.threads);
      spread.blocks *= std::ceil(loop.trips / it.a_block);
      continue;
    }
    if (loop.binding == Binding::Parallel) {
      spread.blocks *= std::ceil(share / it.at_once);
      it.a_thread = it.at_once = std::clamp(loop.trips, 1.0, it.at_once);
      it.a_block = std::min(loop.trips, it.threads * it.at_once);
      continue;
    }
    if (loop.is_constant && share <= thresholds::longest_written_out) it.at_once = share;
    it.at_once = std::clamp(share, 1.0, std::max(it.at_once, 1.0));
    it.a_thread = share;
    it.a_block = loop.trips;
  }
  const double points = count(count_of(plan.layout.threads()), sizes);
  spread.working_warps = std::ceil(points / sizes.target().warp_lanes);
  spread.threads = kernel.block ? points : kernel.threads;
  return spread;
}

}  // namespace heddle::cost
