#include "generator/gpu/plan/plan_walks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/walk_streams.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/expr.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

static_assert(shortest_walk > furthest_look_back);

// A tile serves an array's first stream in each walk, or its second, and so on, if they lie alike.
void give_tiles(Walks& walks, Names& names) {
  std::map<std::tuple<std::string, bool, int>, Var> tiles;
  std::map<std::pair<std::string, int>, int> counts;
  for (auto& [stream, follows_steps] : walks.streams) {
    give_tile(stream, 2, names);
    const int number = counts[{stream.array.name, stream.at}]++;
    stream.tile =
        tiles.try_emplace({stream.array.name, follows_steps, number}, stream.tile).first->second;
  }
}

struct TileShape {
  int rows = 0, steps = 0;
};

// The longest tiles that fit for few rows, and the tallest for many.
std::optional<TileShape> shape_for(const Walks& walks, bool has_few_rows, const Target& target) {
  VarSet tiles;
  for (const WalkStream& it : walks.streams) tiles[it.cells.tile.name] = it.cells.tile;
  int cell_bytes = 0;
  int widest = target.bank_bytes;
  for (const auto& [name, tile] : tiles) {
    cell_bytes += tile.type.element_bytes();
    widest = std::max(widest, tile.type.element_bytes());
  }
  const int least = least_walk_run_bytes / widest;
  for (int side = longest_walk_side; side * least >= walk_movers; side /= 2) {
    const TileShape shape = has_few_rows ? TileShape{least, side} : TileShape{side, least};
    if (walk_stages * shape.rows * (shape.steps + 1) * cell_bytes <= target.static_shared_bytes)
      return shape;
  }
  return {};
}

Block staged(const Walks& walks, TileShape shape, const char* role, KernelSite site) {
  const Target& target = site.context.target;
  const int walkers = (shape.rows + target.warp_lanes - 1) / target.warp_lanes * target.warp_lanes;
  const Expr rows = named_constant("tile_rows", shape.rows);
  const Expr steps = named_constant("tile_steps", shape.steps);
  const Expr movers = named_constant("movers", walk_movers);
  Plan plan = plan_over(walks.nest);
  const int row_axis = plan.axis_of(walks.nest.loops.back().counter);
  plan.stages = walk_stages;
  plan.layout.then(&Layout::lanes, row_axis, rows);
  for (const ForLoop& loop : walks.loops) {
    plan.axes.push_back(loop.counter);
    plan.layout.then(&Layout::registers, plan.axis_of(loop.counter), steps);
  }
  for (auto [stream, follows_steps] : walks.streams) {
    stream.layout.lanes = follows_steps ? lanes_along(stream.at, steps, row_axis, movers)
                                        : lanes_along(row_axis, rows, stream.at, movers);
    stream.layout.then(&Layout::offsets, stream.at, steps).then(&Layout::offsets, row_axis, rows);
    stream.layout.offsets.back().pitch = steps + 1;  // It keeps the walkers on different banks.
    stream.first_thread = walkers;
    stream.is_async = copies_anywhere(stream.array.type, target);
    plan.streams.push_back(stream);
  }
  Kernel& kernel = site.kernel;
  kernel.label = site.label_for(role);
  kernel.summary = fmt::format(
      "A thread walks each of {} rows through shared tiles, which the other warps move.",
      shape.rows);
  kernel.plan = std::make_shared<Plan>(plan);
  kernel.threads = walkers + walk_movers;
  kernel.in_place.clear();
  site.remark("a recurrence walks through shared tiles");
  return {site.with_body(walks.nest.to_block())};
}

// Whether the walks are long enough to stage, and may be.
Expr can_stage(const Walks& walks, const KernelSite& site, int rows) {
  std::vector<Expr> tests = walks.tests;
  for (const ForLoop& loop : walks.loops)
    add_conjuncts(at_least(trip_count(loop), shortest_walk), tests);
  // A short inner loop over rows would leave most of each of many blocks idle.
  if (site.nest.loops.size() > 1)
    tests.push_back(at_least(trip_count(site.nest.loops.back()), rows));
  for (const Expr& it : site.kernel.in_place)
    tests.push_back(binary(BinaryOp::NotEqual, input_of(it), output_of(it)));
  return simplify(all_of(tests));
}

Block plan_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Elements ||
      (site.kernel.plan && !site.kernel.plan->layout.registers.empty()))
    return site.unchanged();
  auto walks = find_walks(site.nest, site.names);
  if (!walks) return site.unchanged();
  give_tiles(*walks, site.names);
  const Target& target = site.context.target;
  const auto small = shape_for(*walks, true, target);
  const auto large = shape_for(*walks, false, target);
  if (!small || !large) {
    site.decline("no shared tiles for the recurrence: it walks too many arrays");
    return site.unchanged();
  }
  Expr is_staged = can_stage(*walks, site, small->rows);
  if (evaluate(is_staged) == 0) return site.unchanged();
  const auto has_few_rows = [&](const char* name, int64_t each) {
    const Expr test =
        less(iteration_count(site.nest), card_multiprocessors() * named_constant(name, each));
    const auto on_large_card = evaluate(on_card_of(target, test));
    return on_large_card ? constant(bool_type, *on_large_card) : test;
  };
  Block variants = staged(*walks, *small, "few_walks", site);
  if (std::ranges::any_of(walks->streams, &WalkStream::follows_steps)) {
    variants = either(has_few_rows("few_rows", small->rows * few_walks_blocks), variants,
                      staged(*walks, *large, "many_walks", site));
  } else {
    is_staged = all_of({is_staged, has_few_rows("enough_columns", enough_walked_columns)});
  }
  return either(is_staged, variants, site.unchanged());
}

}  // namespace

Program plan_walks(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, plan_in_kernel);
}

}  // namespace heddle
