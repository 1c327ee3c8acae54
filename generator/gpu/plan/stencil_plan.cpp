#include "generator/gpu/plan/stencil_plan.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <string>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/certain_cells.h"
#include "generator/analysis/sweeps.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/windows/lines.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

constexpr int furthest_shared_row = 3;

bool is_at(const Access& access, const Var& array, const Polynomial& index) {
  return access.array == array && access.index == index;
}

// How often the subscript has the first term of `step`.
int64_t steps_in(const Expr& subscript, const Polynomial& step) {
  const Polynomial cell(rewrite_exprs(subscript, [](const Expr& it) {
    return it.as<IntConst>() ? constant(it.type(), *constant_value(it)) : it;
  }));
  const Polynomial::Term& unit = step.terms().front();
  const auto term =
      std::ranges::find_if(cell.terms(), [&](auto& it) { return it.same_factors(unit); });
  return term == cell.terms().end() ? 0 : term->coefficient / unit.coefficient;
}

// What the loads of a nest have in common from one iteration to the next.
class Stencil {
 public:
  explicit Stencil(const Nest& nest) : nest_(nest) {
    for (const Access& access : accesses_in(nest.to_block())) {
      const auto is_same = [&](const Access& it) { return is_at(it, access.array, access.index); };
      if (access.is_write || !follows_threads(access) || std::ranges::any_of(loads_, is_same))
        continue;
      loads_.push_back(access);
      int64_t repeats = 1;
      for (const ForLoop& loop : inner_) {
        if (access.is_inside(loop.counter) && is_short_window(loop))
          repeats *= *evaluate(trip_count(loop));
      }
      count_ += repeats;
      bytes_ += repeats * access.array.type.element_bytes();
    }
  }

  int64_t bytes() const { return bytes_; }
  bool is_small() const { return bytes_ <= small_stencil_bytes; }

  // A thread's iterations of each loop. None if the nest is no stencil.
  std::vector<int> tile() const {
    if (loads_.empty()) return {};
    return std::ranges::all_of(inner_, is_short_window) ? written_out_tile() : sliding_tile();
  }

  // Whether a tile has too many loads to start them all at once.
  bool is_dense() const {
    VarSet arrays;
    for (const Access& it : loads_) arrays.emplace(it.array.name, it.array);
    return count_ >= least_dense_loads * std::ssize(arrays);
  }

  // Whether it is, or another version of it may be.
  bool may_be_dense() const {
    return std::ranges::all_of(inner_, is_short_window) &&
           (windows_.empty() ? is_dense() : std::ranges::any_of(windows_, &WindowLoop::slides));
  }

  // For each array, the cell furthest along the axis that an iteration surely loads.
  std::vector<Stream> leading_cells(size_t axis, bool is_prefetched) const {
    const auto loops = distinct_loops_in(nest_.body);
    if (!loops) return {};
    std::vector<Stream> cells;
    std::map<std::string, int64_t> furthest;
    for (const Access& load : loads_) {
      const Polynomial step = load.index.slope(nest_.loops[axis].counter).value_or(0);
      if (load.is_conditional || !load.domain.is_static(load.subscript) || step == 0) continue;
      Expr cell = load.subscript;
      for (const ForLoop& loop : std::views::reverse(*loops)) {
        const bool falls =
            multiple_of(load.index.slope(loop.counter).value_or(0), step).value_or(0) < 0;
        cell = substitute(cell, {{loop.counter.name, falls ? loop.begin : loop.end - 1}});
      }
      if (contains_expr<Load>(cell) || uses_any(cell, declared_vars(nest_.body))) continue;
      const int64_t ahead = steps_in(cell, step);
      const auto [known, is_new] = furthest.try_emplace(load.array.name, ahead);
      if (!is_new && known->second >= ahead) continue;
      known->second = ahead;
      std::erase_if(cells, [&](const Stream& it) { return it.array == load.array; });
      cells.push_back({.array = load.array,
                       .subscript = collect_terms(cell),
                       .is_loaded = true,
                       .is_prefetched = is_prefetched});
    }
    return cells;
  }

 private:
  const Var& along_threads() const { return nest_.loops.back().counter; }

  // Written out, pairs of wide cells are left to vectors. So are loads under a test, which rows
  // cannot share.
  bool follows_threads(const Access& access) const {
    if (!windows_.empty()) return uses(access.subscript, along_threads());
    const auto stride = stride_along(access, along_threads());
    const bool is_wide_pair = stride == 2 && access.array.type.element_bytes() >= stencil_row_bytes;
    return !access.is_conditional && stride > 0 && stride <= widest_window_stride && !is_wide_pair;
  }

  bool is_narrow() const { return bytes_ < count_ * stencil_row_bytes; }

  bool shares_loads(size_t axis) const {
    const auto slides = [&](const WindowLoop& it) { return it.axis == axis && it.slides; };
    if (std::ranges::any_of(windows_, slides)) return true;
    for (const Access& load : loads_) {
      const Polynomial step = load.index.slope(nest_.loops[axis].counter).value_or(0);
      for (int distance = 1; distance <= furthest_shared_row && step != 0; ++distance) {
        const Polynomial later = load.index + step * distance;
        const auto is_same = [&](const Access& it) { return is_at(it, load.array, later); };
        if (std::ranges::any_of(loads_, is_same)) return true;
      }
    }
    return false;
  }

  std::vector<int> written_out_tile() const {
    const size_t columns = nest_.loops.size() - 1;
    std::vector<size_t> shared;  // From the innermost.
    for (size_t axis = columns; axis-- > 0;) {
      if (shares_loads(axis)) shared.push_back(axis);
    }
    std::vector<int> tile(nest_.loops.size(), 1);
    if (shared.empty()) {
      const auto outer =
          std::ranges::find_if(windows_, [&](auto& it) { return it.axis < columns; });
      if (outer == windows_.end()) return {};
      tile[outer->axis] = stencil_rows;
      return tile;
    }
    int& rows = tile[shared.front()];
    rows = is_dense() ? dense_stencil_rows : stencil_rows;
    if (is_small()) rows = inner_.empty() ? small_stencil_rows : small_window_rows;
    if (shared.size() > 1) {
      rows = is_small() ? small_stencil_rows_a_plane : stencil_rows;
      tile[shared[1]] = stencil_planes;
    } else if (is_narrow()) {
      rows = narrow_stencil_rows;
    }
    if (is_narrow()) {
      if (inner_.empty() && count_ < least_narrow_stencil_loads) return {};
      if (shares_loads(columns)) tile[columns] = narrow_columns();
    }
    const int64_t size = written_out_size(nest_.body);
    while (rows / 2 > 1 && size * std::reduce(tile.begin(), tile.end(), 1, std::multiplies()) >
                               largest_stencil_size)
      rows /= 2;
    return tile;
  }

  int narrow_columns() const {
    int64_t bytes = 1;
    for (const Access& load : loads_)
      bytes = std::max(
          bytes, stride_along(load, along_threads()).value_or(1) * load.array.type.element_bytes());
    return static_cast<int>(std::max<int64_t>(stencil_row_bytes / bytes, 1));
  }

  // Along the outer axis that the innermost long window slides with.
  std::vector<int> sliding_tile() const {
    const auto is_long = [](const WindowLoop& it) { return !is_short_window(it.loop); };
    const auto windows = std::views::reverse(windows_);
    const auto found = std::ranges::find_if(windows, is_long);
    if (found == windows.end() || !found->slides || found->axis + 1 == nest_.loops.size() ||
        !can_run_in_step(nest_, found->axis))
      return {};
    std::vector<int> tile(nest_.loops.size(), 1);
    tile[found->axis] = sliding_rows;
    return tile;
  }

  const Nest& nest_;
  const std::vector<ForLoop> inner_ = stmts_in<ForLoop>(nest_.body);
  const std::vector<WindowLoop> windows_ = window_loops(nest_);
  std::vector<Access> loads_;      // Those that differ, and move with the threads.
  int64_t count_ = 0, bytes_ = 0;  // Of those, once short loops are written out.
};

// The lines that slide along the axis, if the nest is a star that is worth a walk.
std::vector<Stream> walked_lines(const Nest& nest, size_t axis, const KernelSite& site) {
  ForLoop planes = nest.loops[axis];
  planes.body = nest.body;
  std::vector<Stream> streams;
  int64_t cells = 0;
  int64_t longest = 0;
  for (const Line& line : lines_in(planes, unsteady_arrays(site))) {
    cells += line.cells();
    longest = std::max(longest, line.cells());
    streams.push_back({.array = line.middle.array,
                       .subscript = line.middle.subscripts.front(),
                       .route = Route::Registers,
                       .at = static_cast<int>(axis),
                       .is_loaded = true});
  }
  if (longest < least_walked_planes || cells > most_walked_cells) return {};
  return streams;
}

void walk_along(int planes, int rows, Candidate& it, const KernelSite& site) {
  const Expr even = iteration_count(it.nest) / (card_threads() * (2 * walking_rows));
  const Expr depth = maximum(minimum(even, named_constant("longest_walk", longest_plane_walk)),
                             named_constant("shortest_walk", shortest_plane_walk));
  it.plan.layout.then(&Layout::registers, rows, walking_rows)
      .then(&Layout::registers, planes, chosen_by_launcher("walk", depth, it.launcher, site.names))
      .then(&Layout::lanes, it.inner_axis(), named_constant("strip", walking_strip));
  it.threads = site.context.tuning.threads > 0 ? site.context.tuning.threads : stencil_block;
  it.plan.layout.then(&Layout::lanes, rows, it.threads / walking_strip);
}

}  // namespace

// Each store must be certain, no load of its array may follow, and cells that may be one must keep
// their order.
std::vector<Stream> delayed_stores(const Nest& nest) {
  std::vector<Access> stores;
  std::vector<Stream> streams;
  for (const Access& access : accesses_in(nest.to_block())) {
    const std::vector<Access> earlier = accesses_to(access.array, stores);
    if (!access.is_write) {
      if (earlier.empty()) continue;
      return {};
    }
    if (!access.domain.is_static(access.subscript) || !always_stores(nest.body, access) ||
        access.domain.counters().size() > nest.loops.size())
      return {};
    if (std::ranges::count(earlier, access.index, &Access::index) == 0) {
      stores.push_back(access);
      streams.push_back({.array = access.array,
                         .subscript = access.subscript,
                         .route = Route::Registers,
                         .is_stored = true});
    } else if (earlier.size() > 1) {
      return {};
    }
  }
  return streams;
}

Offer offer_stencils(const Nest& nest, const KernelSite& site) {
  if (nest.loops.size() < 2 || !nest.is_rectangular() || exits_early(nest.body) ||
      contains_stmt<While, Reduce, Dot, Evaluate>(nest.body))
    return {};
  const Stencil stencil(nest);
  std::vector<int> tile = stencil.tile();
  Candidate it = candidate_over(nest, RootOperation::Stencil);
  it.plan.streams = delayed_stores(nest);
  const size_t stores = it.plan.streams.size();
  if (tile.empty() || (stores == 0 && !contains_stmt<ForLoop>(nest.body))) return {};
  std::vector<int> sides;  // From the outermost.
  for (int axis = 0; axis < it.inner_axis(); ++axis) {
    if (tile[axis] > 1) sides.push_back(axis);
  }
  const Tuning& tuning = site.context.tuning;
  if (tuning.thread_rows > 1) tile[sides.back()] = tuning.thread_rows;
  if (tuning.thread_columns > 0 && tile.back() > 1) tile.back() = tuning.thread_columns;
  const auto add = [&](const std::vector<Stream>& more) {
    it.plan.streams.insert(it.plan.streams.end(), more.begin(), more.end());
    return !more.empty();
  };
  if (sides.size() > 1 && add(walked_lines(nest, sides.front(), site))) {
    add(stencil.leading_cells(sides.front(), true));
    walk_along(sides.front(), sides.back(), it, site);
    return {{it}};
  }
  if (stencil.may_be_dense()) add(stencil.leading_cells(sides.front(), stencil.is_dense()));
  for (int axis = it.inner_axis(); axis >= 0; --axis)
    it.plan.layout.then(&Layout::registers, axis, tile[axis]);
  it.spread_along_rows(stencil_block, tuning);
  if (sides.size() > 1 && stores == 1 && stencil.bytes() <= unspilled_stencil_bytes &&
      !has_long_operation(nest.body))
    it.resident_blocks = resident_blocks_at(plane_registers, it.threads, site.context.target);
  return {{it}};
}

}  // namespace heddle
