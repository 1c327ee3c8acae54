#include "generator/tools/trial/neighbours.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>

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

int scaled(int64_t value, double factor) {
  return static_cast<int>(static_cast<double>(value) * factor);
}

void add_near(int Tuning::* field, std::optional<int64_t> value, int least, int most,
              Tunings& all) {
  for (const double factor : llvm::drop_begin(large_steps)) {
    Tuning it;
    it.*field = scaled(std::bit_floor<uint64_t>(value.value_or(0)), factor);
    if (it.*field >= least && it.*field <= most) append_once(all, it);
  }
}

// The axis that a team shares. Its size is the launcher's choice, or the same for every row.
int team_axis(const Plan& plan) {
  return plan.layout.lanes.empty() ? no_axis : plan.layout.lanes.front().axis;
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

// A dot's threads follow from its two tiles, so those vary together.
void add_tiles(const Tile& tile, bool is_dot, Tunings& all) {
  for (const double own_rows : small_steps) {
    for (const double own_columns : small_steps) {
      const double own = own_rows * own_columns;
      Tuning share{.thread_rows = std::max(1, scaled(tile.thread_rows, own_rows)),
                   .thread_columns = std::max(1, scaled(tile.thread_columns, own_columns))};
      if (!is_dot) append_once(all, share);
      if (!is_dot) share = {};
      for (const double rows : large_steps) {
        for (const double columns : large_steps) {
          const double threads = rows * columns / (is_dot ? own : 1);
          const double skew = std::max(rows / columns, columns / rows);
          if (threads < 0.5 || threads > 4 || skew > 4 || own > 2) continue;
          share.tile_rows = std::max(1, scaled(tile.rows, rows));
          share.tile_columns = std::max(1, scaled(tile.columns, columns));
          append_once(all, share);
        }
      }
    }
  }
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
    for (const Rival& it : kernel.plan->rivals) append_once(all, {.plan = std::string(it.name)});
  }
  return all;
}

Tunings other_shapes(const Kernels& kernels) {
  Tunings all;
  for (const Function& kernel : llvm::make_filter_range(kernels, is_shaped)) {
    const Plan& plan = *kernel.plan;
    // A dot's other kernels only serve its odd sizes.
    if (!plan.atom.update && has_dot(kernels)) continue;
    if (const auto tile = tile_of(plan.layout)) add_tiles(*tile, !!plan.atom.update, all);
    for (const Stream& it : plan.streams) {
      const int bytes = it.width * it.array.type.element_bytes();
      if (it.is_anchor) add_near(&Tuning::vector_bytes, bytes, 4, bytes, all);
    }
    if (!plan.name.empty() || plan.atom.update) continue;
    const int axis = team_axis(plan);
    const auto team = evaluate(count_along(plan.layout.threads(), axis));
    add_near(&Tuning::team, team.value_or(kernel.threads), 2, kernel.threads * 4, all);
    const auto cells = evaluate(count_along(plan.layout.registers, axis));
    add_near(&Tuning::thread_cells, cells, 2, thresholds::longer_row_registers, all);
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
      if (plan.name.empty())
        add_near(&Tuning::waves, thresholds::combining_waves, 1, target.block_threads, all);
    }
  }
  return all;
}

}  // namespace heddle
