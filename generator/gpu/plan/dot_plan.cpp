#include "generator/gpu/plan/dot_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "generator/analysis/course.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "generator/parallelize/dots/multipliers.h"
#include "generator/target/thresholds/dots.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

int value_of(const Expr& expr) { return static_cast<int>(*evaluate(expr)); }
Expr literal(int value) { return constant(int_type, value); }

int sum_axis(const Plan& plan) { return static_cast<int>(plan.axes.size()) - 1; }
int axis_along(DotSide side, const Plan& plan) {
  return sum_axis(plan) - (side == DotSide::Rows ? 2 : 1);
}
int extent_of(DotSide side, const Plan& plan) {
  return value_of(plan.layout.extent(axis_along(side, plan)));
}

// What a tile holds of the operand for each update.
Type tile_cell(const DotOperand& operand, const Atom& atom) {
  return atom.steps > 1 ? unsigned_type : operand.value.type;
}

// Of one step of all the tiles, with room for padding.
int bytes_a_step(const Dot& dot, const Plan& plan, const Target& target) {
  int bytes = 0;
  for (const DotOperand& it : dot.operands) {
    bytes += extent_of(it.side, plan) * tile_cell(it, plan.atom).element_bytes() +
             most_padding_units * target.vector_bytes;
  }
  return bytes;
}

// Along each side, from the finest: a thread's run of neighbours, the lanes of a warp, more runs of
// the thread's, then warps. With a tuned tile that is too short for one warp, it has no warps.
Layout layout_of(const DotTile& tile, const Dot& dot, const Plan& plan, const Tuning& tuning,
                 const Target& target) {
  int longest = longest_dot_run;
  for (const DotOperand& it : dot.operands)
    longest = std::min(longest, target.vector_bytes / tile_cell(it, plan.atom).element_bytes());
  Layout layout;
  const auto add_side = [&](DotSide side, const std::string& noun, int lanes, int tuned_share,
                            int warps, int tuned_tile) {
    const int axis = axis_along(side, plan);
    const int share = tuned_share > 0 ? tuned_share : tile.per_thread;
    const int run = std::min(longest, share);
    const Expr count = named_constant("own_" + noun + "s", share);
    layout.registers.push_back({axis, literal(run), literal(1)});
    layout.registers.push_back({axis, count / run, literal(run * lanes)});
    layout.warps.push_back(
        {axis, named_constant(noun + "_warps", tuned_tile > 0 ? tuned_tile / share / lanes : warps),
         count * lanes});
    return Digit{axis, literal(lanes), literal(run)};
  };
  const int row_lanes = target.warp_lanes / dot_lanes_along_columns;
  const Digit across = add_side(DotSide::Columns, "column", dot_lanes_along_columns,
                                tuning.thread_columns, tile.column_warps, tuning.tile_columns);
  const Digit down = add_side(DotSide::Rows, "row", row_lanes, tuning.thread_rows, tile.row_warps,
                              tuning.tile_rows);
  layout.lanes = {
      {down.axis, literal(paired_lanes), down.stride},
      across,
      {down.axis, literal(row_lanes / paired_lanes), simplify(down.stride * paired_lanes)}};
  return layout;
}

// How the block's threads copy one operand. Neighbours take neighbouring cells of global memory,
// whichever way it lies. A copy is as wide as the least of: the cells that are contiguous there,
// their run in the tile, and the target's widest.
class OperandPlanner {
 public:
  OperandPlanner(const DotOperand& operand, const Plan& plan, KernelSite& site)
      : operand_(operand), plan_(plan), site_(site) {}

  Stream run() {
    stream_.at = sum_axis_;
    stream_.is_loaded = true;
    give_tile(stream_, 2, site_.names, cell_);
    const bool is_copied = operand_.cell.as<Load>() || as_guarded_load(operand_.cell);
    // Plain stores can turn a tile as they fill it, but copies that land in a row cannot. Only one
    // that is contiguous along the whole sum can stay unturned.
    const bool must_turn = async_.land_in_a_row && runs_along_sum() && !sum_.is_contiguous();
    stream_.is_async =
        is_copied && !must_turn && plan_.atom.steps == 1 && async_.take(cell_.element_bytes());
    lay_out_lanes();
    const bool is_unturned = async_.land_in_a_row && sum_.is_contiguous() &&
                             (stream_.is_async || why_not_wide(sum_, widest(chunk_)).empty());
    lay_out_offsets(is_unturned);
    const int width = widest(is_unturned ? chunk_ : extent_);
    const std::string why_not = why_not_wide(is_unturned ? sum_ : side_, width);
    const std::string name = stem_of(stream_.array.name);
    if (why_not.empty()) {
      stream_.width = width * plan_.atom.steps;
      site_.remark(fmt::format("'{}' is copied {} bytes at a time where it is aligned", name,
                               width * cell_.element_bytes()));
    } else {
      site_.decline(fmt::format("'{}' is copied cell by cell{}: {}", name,
                                stream_.is_async ? "" : ", through registers", why_not));
    }
    return stream_;
  }

 private:
  // The load that the operand is or, if it is worked out, its last. A mask may have none.
  static Stream main_load(const DotOperand& operand) {
    if (const auto* it = operand.cell.as<Load>()) return {it->array, it->subscripts.front()};
    Stream found{operand.value, index_constant(0)};
    visit_exprs(operand.cell, [&](const Expr& it) {
      if (it.as<Load>()) found.subscript = it.as<Load>()->subscripts.front();
    });
    return found;
  }

  // Whether neighbouring steps are neighbours in memory. Of loops that were made one, the finest
  // counts, unless the other side's finest moves among the same cells, as in a sliding window.
  bool runs_along_sum() const {
    const auto finest_of = [](const Course& course) {
      Expr finest;
      visit_exprs(course.terms.to_expr(), [&](const Expr& it) {
        const Call* digit = as_call(it, Intrinsic::Digit);
        if (digit && evaluate(digit->arguments[1]) == 1) finest = it;
      });
      return finest;
    };
    const Expr step = finest_of(sum_);
    if (!step || sum_.terms.coefficient_of(step) != Polynomial(1)) return sum_.is_contiguous();
    const Expr point = finest_of(side_);
    const auto apart = point ? side_.terms.coefficient_of(point) : side_.stride;
    const Polynomial run(step.as<Call>()->arguments.back());
    if (!apart || apart->terms().size() != 1 || run.terms().size() != 1) return false;
    const Polynomial::Term& wide = apart->terms().front();
    return wide.coefficient >= run.terms().front().coefficient &&
           std::ranges::all_of(run.terms().front().factors, [&](const Expr& it) {
             return std::ranges::count(wide.factors, it) > 0;
           });
  }

  void lay_out_lanes() {
    const bool is_along_sum = runs_along_sum();
    const int wanted = is_along_sum ? sector_bytes / cell_.element_bytes()
                                    : threads_ / site_.context.target.warp_lanes;
    const int along_sum = std::max(std::gcd(depth_, wanted), threads_ / extent_);
    const std::string name = stem_of(stream_.array.name) + "_lanes";
    const Expr threads = named_constant("threads", threads_);
    stream_.layout.lanes =
        is_along_sum
            ? lanes_along(sum_axis_, named_constant(name, along_sum), axis_, threads)
            : lanes_along(axis_, named_constant(name, threads_ / along_sum), sum_axis_, threads);
  }

  // The sum's steps are outermost. Unturned, each line holds one thread's run, and the lanes of a
  // warp would read one bank but for the swizzle.
  void lay_out_offsets(bool is_unturned) {
    Layout& layout = stream_.layout;
    const Expr extent =
        named_constant(operand_.side == DotSide::Rows ? "tile_rows" : "tile_columns", extent_);
    const Expr depth = plan_.layout.extent(sum_axis_);
    if (!is_unturned) {
      layout.then(&Layout::offsets, axis_, extent).then(&Layout::offsets, sum_axis_, depth);
      return;
    }
    const Expr run = digits_along(plan_.layout.registers, axis_).front().extent;
    layout.offsets = {
        {sum_axis_, depth, literal(1)}, {axis_, run, literal(1)}, {axis_, extent / run, run}};
    layout.swizzle = {chunk_, std::min(value_of(count_along(plan_.layout.lanes, axis_)),
                                       value_of(run) * depth_ / chunk_)};
  }

  // The most of the tile's cells, up to `run`, that the target and the tile's size allow a copy.
  int widest(int run) const {
    const int bytes = cell_.element_bytes();
    int width = plan_.atom.steps > 1 ? 1 : std::min(run, site_.context.target.vector_bytes / bytes);
    while (width > 1 && (!async_.take(width * bytes) || depth_ * extent_ % (threads_ * width) != 0))
      width /= 2;
    return width;
  }

  // Empty if `width` cells that are neighbours `along` a course can move as one, where aligned.
  std::string why_not_wide(const Course& along, int width) const {
    if (!async_.exist()) return "the target has no asynchronous copy";
    if (!operand_.cell.as<Load>() || contains_expr<Load>(stream_.subscript) ||
        sum_.terms.uses(side_.counter))
      return "each is worked out anew";
    if (!sum_.stride || !side_.stride) return "its cells lie unevenly";
    if (plan_.atom.steps > 1) {
      const int bytes = plan_.atom.steps * stream_.array.type.element_bytes();
      return *sum_.stride == 1 && bytes == cell_.element_bytes()
                 ? ""
                 : "the cells of a word are not one word in global memory";
    }
    if (*along.stride != 1) return "cells that are neighbours in global memory are not in the tile";
    if (width > 1) return "";
    return async_.take(2 * cell_.element_bytes()) ? "the tile is small"
                                                  : "the target has no wider copy";
  }

  const DotOperand& operand_;
  const Plan& plan_;
  KernelSite& site_;
  const AsyncCopies& async_ = site_.context.target.async_copies;
  Stream stream_ = main_load(operand_);
  const Type cell_ = tile_cell(operand_, plan_.atom);
  const int axis_ = axis_along(operand_.side, plan_);
  const int sum_axis_ = sum_axis(plan_);
  const int extent_ = extent_of(operand_.side, plan_);
  const int depth_ = value_of(plan_.layout.extent(sum_axis_));
  const int threads_ = site_.kernel.threads;
  const int chunk_ = std::min(depth_, site_.context.target.vector_bytes / cell_.element_bytes());
  const Course side_{Polynomial(stream_.subscript), plan_.axes[axis_]};
  const Course sum_{Polynomial(stream_.subscript), plan_.axes[sum_axis_]};
};

}  // namespace

Plan plan_results(const Nest& nest, TileSize size, const PassContext& context) {
  const Target& target = context.target;
  const AsyncCopies& copies = target.async_copies;
  const Dot dot = parts_around_dot(nest.body).dot;
  const bool is_large = size == TileSize::Large;
  const Tuning tuning = is_large ? context.tuning : Tuning{};
  const bool has_doubles =
      is_large && tuning == Tuning{} && dot.accumulator.type.element_bytes() == 8;
  const bool is_masked = dot.update.as<Select>() != nullptr;
  Plan plan = plan_over(nest);
  plan.axes.push_back(dot.counter);
  plan.atom = multiplier_for(dot, context.strict_fp, target.dots);
  plan.edge = is_large ? Edge::MoveBack : Edge::Repeat;
  // Copies that land in a row can only be awaited all together, so a third stage would lie idle.
  plan.stages = !copies.exist() ? 1 : copies.land_in_a_row ? 2 : dot_stages;
  if (context.tuning.stages > 0) plan.stages = context.tuning.stages;
  int depth = tuning.tile_depth > 0 ? tuning.tile_depth : dot_lane_steps / target.warp_lanes;
  const auto fitting = [&](const DotTile& tile) {
    plan.layout = layout_of(tile, dot, plan, tuning, target);
    return target.static_shared_bytes / (depth * bytes_a_step(dot, plan, target));
  };
  DotTile tile = !is_large                  ? small_dot_tile
                 : has_doubles && is_masked ? masked_doubles_tile
                                            : large_dot_tile;
  const int wanted = copies.exist() ? plan.stages : unpipelined_blocks;
  if (has_doubles && !is_masked && copies.exist() && fitting(tile) < wanted &&
      fitting(doubles_tile) >= doubles_stages) {
    tile = doubles_tile;
  } else {
    while (tuning.tile_depth == 0 && depth > least_dot_depth && fitting(tile) < wanted) depth /= 2;
  }
  plan.stages = std::clamp(fitting(tile), 1, plan.stages);
  plan.layout.then(&Layout::registers, sum_axis(plan), named_constant("tile_depth", depth));
  return plan;
}

std::string why_tiles_are_impossible(const Nest& nest, const PassContext& context) {
  const Target& target = context.target;
  const Dot dot = parts_around_dot(nest.body).dot;
  const Plan plan = plan_results(nest, TileSize::Large, context);
  const Plan least = plan_results(nest, TileSize::Small, context);
  const int rows = extent_of(DotSide::Rows, plan);
  const int columns = extent_of(DotSide::Columns, plan);
  const int depth = value_of(plan.layout.extent(sum_axis(plan)));
  const int threads = value_of(count_of(plan.layout.threads()));
  if (threads == 0) {
    return fmt::format("a tile must hold one warp's {} x {} results",
                       value_of(plan.layout.warps.back().stride),
                       value_of(plan.layout.warps.front().stride));
  }
  if (rows * columns <= extent_of(DotSide::Rows, least) * extent_of(DotSide::Columns, least)) {
    return fmt::format("a large tile must hold more than a small one's {} x {} results",
                       extent_of(DotSide::Rows, least), extent_of(DotSide::Columns, least));
  }
  if (threads > target.block_threads) {
    return fmt::format("a tile of {} x {} takes {} threads, and a block may have {}", rows, columns,
                       threads, target.block_threads);
  }
  if (depth * std::min(rows, columns) < threads) {
    return fmt::format("a tile of {} steps must give each of its {} threads a cell to copy", depth,
                       threads);
  }
  const int words = std::max(1, dot.accumulator.type.element_bytes() / 4);
  const int needed = rows * columns / threads * words + dot_reserved_registers;
  const int granted = std::min(target.thread_registers, target.registers / threads);
  if (needed > granted) {
    return fmt::format("a thread needs {} registers at least, and among {} may have {}", needed,
                       threads, granted);
  }
  const int least_stages = target.async_copies.exist() ? 2 : 1;
  const int stages = context.tuning.stages > 0 ? context.tuning.stages : least_stages;
  const int bytes = stages * depth * bytes_a_step(dot, plan, target);
  if (bytes <= target.static_shared_bytes) return {};
  return fmt::format("the tiles take {} bytes of shared memory, and a block may have {}", bytes,
                     target.static_shared_bytes);
}

void plan_operands(Plan& plan, KernelSite& site) {
  const Dot dot = parts_around_dot(site.nest.body).dot;
  for (const DotOperand& operand : dot.operands)
    plan.streams.push_back(OperandPlanner(operand, plan, site).run());
}

}  // namespace heddle
