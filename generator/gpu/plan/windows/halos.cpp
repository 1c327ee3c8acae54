#include "generator/gpu/plan/windows/halos.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <ranges>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/certain_cells.h"
#include "generator/analysis/windows.h"
#include "generator/target/thresholds/windows.h"

namespace heddle {
namespace {

using namespace ir;

bool is_near(std::optional<int64_t> cells, int64_t most) {
  return cells && std::abs(*cells) <= most;
}

// Lets a loop that moves `steps` along the side widen it. Returns how far in its counter is.
Polynomial widen(HaloSide& side, const ForLoop& loop, int64_t steps) {
  side.extent = side.extent + (Polynomial(trip_count(loop)) - 1) * std::abs(steps);
  const Polynomial lowest = steps > 0 ? Polynomial(loop.begin) : Polynomial(loop.end) - 1;
  return (Polynomial(loop.counter) - lowest) * steps;
}

std::optional<Halo> halo_of(const Access& access, const Nest& nest) {
  const auto stride = stride_along(access, nest.loops.back().counter);
  const auto loops = distinct_loops_in(nest.body);
  if (access.is_conditional || !loops || stride <= 0 || stride > thresholds::widest_window_stride)
    return {};
  const size_t depth = nest.loops.size();
  const auto row_step = depth > 1 ? access.index.slope(nest.loops[depth - 2].counter) : 0;
  if (!row_step || !access.domain.is_parameter(row_step->to_expr())) return {};

  Halo halo{.array = access.array, .pitch = *row_step, .cells = {*stride}};
  HaloLoad load{access.subscript};
  for (const ForLoop& loop : *loops) {
    if (!access.is_inside(loop.counter)) continue;
    const auto step = access.index.slope(loop.counter);
    if (!step || !access.domain.is_parameter(loop.begin + loop.end)) return {};
    if (is_near(step->as_constant(), thresholds::widest_dilation)) {
      load.cell = load.cell + widen(halo.cells, loop, *step->as_constant());
      continue;
    }
    const auto rows = multiple_of(*row_step, *step);
    if (load.row != 0 || !is_near(rows, thresholds::widest_window_stride)) return {};
    const int64_t way = *rows > 0 ? 1 : -1;
    halo.pitch = *step * way;
    halo.rows.stride = *rows * way;
    load.row = widen(halo.rows, loop, way);
  }
  halo.corner = access.index - load.row * halo.pitch - load.cell;
  halo.loads = {load};
  return halo;
}

// Takes in a box that is only a few cells to one side, as with interleaved channels.
bool absorb(Halo& halo, const Halo& other) {
  const auto shift = (other.corner - halo.corner).as_constant();
  const auto wider = (other.cells.extent - halo.cells.extent).as_constant();
  if (halo.array != other.array || halo.pitch != other.pitch ||
      halo.rows.extent != other.rows.extent || !wider ||
      !is_near(shift, thresholds::widest_dilation))
    return false;
  const int64_t before = std::max<int64_t>(-*shift, 0);
  halo.corner = halo.corner - before;
  halo.cells.extent = halo.cells.extent + before + std::max<int64_t>(*shift + *wider, 0);
  halo.loads.push_back(other.loads.front());
  halo.loads.back().cell = halo.loads.back().cell + *shift;
  for (HaloLoad& load : halo.loads) load.cell = load.cell + before;
  return true;
}

}  // namespace

std::vector<Halo> halos_of(const Nest& nest) {
  std::vector<Halo> halos;
  for (const Access& access : without_repeated_loads(accesses_in(nest.to_block()))) {
    const auto moves = [&](const Var& counter) { return uses(access.subscript, counter); };
    if (access.is_write || !moves(nest.loops.back().counter) ||
        !access.domain.is_static(access.subscript) ||
        std::ranges::none_of(access.domain.counters() | std::views::drop(nest.loops.size()), moves))
      continue;
    const auto halo = halo_of(access, nest);
    if (!halo) return {};
    if (std::ranges::none_of(halos, [&](Halo& it) { return absorb(it, *halo); }))
      halos.push_back(*halo);
  }
  return halos;
}

}  // namespace heddle
