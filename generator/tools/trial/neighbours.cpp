#include "generator/tools/trial/neighbours.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>

#include "generator/gpu/plan/candidate.h"
#include "generator/target/thresholds/teams.h"
#include "ir/lists.h"
#include "ir/plan.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The nearest first, since a search may run out of time.
constexpr std::array small_steps = {1.0, 2.0, 0.5};
constexpr std::array large_steps = {1.0, 2.0, 0.5, 4.0, 0.25};

// Most settings must be powers of two.
int scaled(int64_t value, double factor) {
  return static_cast<int>(static_cast<double>(std::bit_floor<uint64_t>(value)) * factor);
}

void add_near(int Tuning::* field, std::optional<int64_t> value, int least, int most,
              Tunings& all) {
  for (const double factor : llvm::drop_begin(large_steps)) {
    Tuning it;
    it.*field = scaled(value.value_or(0), factor);
    if (it.*field >= least && it.*field <= most) append_once(all, it);
  }
}

// Those plans have no planner's name, since they are made before the planners are asked.
bool has_teams(const Plan& plan) {
  return plan.name.empty() && !plan.atom.update && !plan.layout.lanes.empty();
}

struct Tile {
  int64_t rows = 0, columns = 0, thread_rows = 0, thread_columns = 0;
};

// Along the last two axes that threads share or, where they share one, that a thread has several
// of.
std::optional<Tile> tile_of(const Layout& layout) {
  std::set<int> axes;
  for (const Digit& it : layout.threads()) axes.insert(it.axis);
  if (axes.size() == 1) {
    for (const Digit& it : layout.registers) axes.insert(it.axis);
  }
  axes.erase(no_axis);
  if (axes.size() < 2) return {};
  const int columns = *axes.rbegin();
  const int rows = *std::next(axes.rbegin());
  const auto height = evaluate(layout.extent(rows));
  const auto width = evaluate(layout.extent(columns));
  if (!height || !width) return {};
  return Tile{*height, *width, evaluate(count_along(layout.registers, rows)).value_or(1),
              evaluate(count_along(layout.registers, columns)).value_or(1)};
}

// A dot's threads follow from its two tiles, so those vary together. Otherwise the block's tile
// matters only where it is shared.
void add_tiles(const Tile& tile, const Plan& plan, Tunings& all) {
  const auto add_blocks = [&](Tuning share, double own) {
    for (const double rows : large_steps) {
      for (const double columns : large_steps) {
        const double threads = rows * columns / own;
        if (threads < 0.5 || threads > 4 || rows > 4 * columns || columns > 4 * rows) continue;
        share.tile_rows = scaled(tile.rows, rows);
        share.tile_columns = scaled(tile.columns, columns);
        if (share.tile_rows > 0 && share.tile_columns > 0) append_once(all, share);
      }
    }
  };
  for (const double rows : small_steps) {
    for (const double columns : small_steps) {
      const Tuning share{.thread_rows = std::max(1, scaled(tile.thread_rows, rows)),
                         .thread_columns = std::max(1, scaled(tile.thread_columns, columns))};
      if (rows * columns > 2) continue;
      plan.atom.update ? add_blocks(share, rows * columns) : append_once(all, share);
    }
  }
  if (!plan.atom.update && std::ranges::count(plan.streams, Route::Shared, &Stream::route) > 0)
    add_blocks({}, 1);
}

// A setting shapes a dot's large tiles only.
bool is_shaped(const Function& kernel) {
  return kernel.plan && (!kernel.plan->atom.update || kernel.plan->edge == Edge::MoveBack);
}

bool has_dot(const Kernels& kernels) {
  return llvm::any_of(kernels, [](const Function& it) { return it.plan && it.plan->atom.update; });
}

}  // namespace

Tunings other_plans(const Kernels& kernels) {
  Tunings all;
  for (const Function& kernel : kernels) {
    if (!kernel.plan) continue;
    if (has_teams(*kernel.plan) && !has_dot(kernels))
      append_once(all, {.plan = std::string(plain_planner)});
    for (const Rival& it : kernel.plan->rivals) append_once(all, {.plan = std::string(it.name)});
  }
  return all;
}

Tunings other_shapes(const Kernels& kernels, const Target& target) {
  Tunings all;
  for (const Function& kernel : llvm::make_filter_range(kernels, is_shaped)) {
    const Plan& plan = *kernel.plan;
    // A dot's other kernels only serve its odd sizes.
    if (!plan.atom.update && has_dot(kernels)) continue;
    if (const auto tile = tile_of(plan.layout)) add_tiles(*tile, plan, all);
    for (const Stream& it : plan.streams) {
      const int bytes = it.width * it.array.type.element_bytes();
      if (it.is_anchor) add_near(&Tuning::vector_bytes, bytes, 4, bytes, all);
    }
    if (!has_teams(plan)) continue;
    add_near(&Tuning::team, kernel.threads, thresholds::narrow_teams_block, target.block_threads,
             all);
    const auto cells = evaluate(count_along(plan.layout.registers, plan.layout.lanes.front().axis));
    add_near(&Tuning::thread_cells, cells, 2, thresholds::long_row_words, all);
  }
  return all;
}

Tunings other_details(const Kernels& kernels, const Target& target) {
  Tunings all;
  for (const Function& kernel : llvm::make_filter_range(kernels, is_shaped)) {
    const Plan& plan = *kernel.plan;
    if (plan.atom.update) {
      const int64_t depth = *evaluate(plan.layout.extent(static_cast<int>(plan.axes.size()) - 1));
      // Deeper tiles leave room for fewer stages.
      for (const int more : {-1, 1}) {
        const int other_depth = scaled(depth, more < 0 ? 2 : 0.5);
        append_once(all, {.tile_depth = other_depth});
        if (plan.stages + more == 0) continue;
        append_once(all, {.stages = plan.stages + more});
        append_once(all, {.tile_depth = other_depth, .stages = plan.stages + more});
      }
    } else if (!has_dot(kernels)) {
      add_near(&Tuning::threads, kernel.threads, 2 * target.warp_lanes, target.block_threads, all);
      if (has_teams(plan))
        add_near(&Tuning::waves, thresholds::combining_waves, 1, target.block_threads, all);
    }
  }
  return all;
}

}  // namespace heddle
