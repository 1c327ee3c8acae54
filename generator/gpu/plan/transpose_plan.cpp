#include "generator/gpu/plan/transpose_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// An odd pitch takes at most one part in so many more room.
constexpr int pitch_share = 8;

std::vector<Stream> crossing_loads(const Nest& nest, const Var& along) {
  const VarSet written = stored_arrays(nest.body);
  std::vector<Stream> streams;
  for (const Access& access : accesses_in(nest.to_block())) {
    if (access.is_conditional || written.contains(access.array.name)) continue;
    if (motion_along(access, nest.loops.back().counter) != Motion::Strided) continue;
    const Motion motion = motion_along(access, along);
    if (motion != Motion::Contiguous && motion != Motion::Reversed) continue;
    const auto is_same = [&](const Stream& it) {
      return it.array == access.array && Polynomial(it.subscript) == access.index;
    };
    if (std::ranges::none_of(streams, is_same))
      streams.push_back({.array = access.array, .subscript = access.subscript, .is_loaded = true});
  }
  return streams;
}

std::string why_impossible(const TransposePlan& it, int bytes, const Target& target) {
  const int cells = it.along_stores * it.along_loads;
  const int longer = std::max(it.along_stores, it.along_loads);
  if (bytes > target.static_shared_bytes) {
    return fmt::format("the tiles take {} bytes of shared memory, and a block may have {}", bytes,
                       target.static_shared_bytes);
  }
  if (cells > thresholds::most_transposing_cells)
    return fmt::format("a tile may have {} cells, not {}", thresholds::most_transposing_cells,
                       cells);
  if (it.threads >= longer && it.threads <= cells) return {};
  return fmt::format("a tile of {} x {} takes {} to {} threads, not {}", it.along_loads,
                     it.along_stores, longer, cells, it.threads);
}

class TransposePlanner {
 public:
  TransposePlanner(const TransposePlan& tiles, KernelSite site)
      : tiles_(tiles), site_(std::move(site)) {}

  Block fixed() {
    const Expr threads = named_constant("threads", tiles_.threads);
    const Expr stored = named_constant("tile_" + name_of(store_axis_), tiles_.along_stores);
    const Expr loaded = named_constant("tile_" + name_of(load_axis_), tiles_.along_loads);
    plan_.layout.lanes = lanes_along(store_axis_, stored, load_axis_, threads);
    plan_.layout.then(&Layout::registers, load_axis_, area_ / tiles_.threads);
    Layout tile{.lanes = lanes_along(load_axis_, loaded, store_axis_, threads)};
    tile.then(&Layout::offsets, load_axis_, loaded).then(&Layout::offsets, store_axis_, stored);
    site_.kernel.summary = fmt::format(
        "A {} x {} tile a block, turned in shared memory so that loads and stores both coalesce.",
        tiles_.along_stores, tiles_.along_loads);
    return {kernel(tile, 0)};
  }

  // The narrow side spans its whole loop, and the other takes what is left of the area.
  Block narrow(bool is_alone) {
    Block code;
    const auto chosen = [&](const std::string& name, const Expr& value) {
      return chosen_by_launcher(name, value, code, site_.names);
    };
    const Expr one = constant(int_type, 1);
    const int capacity = area_ + area_ / pitch_share;
    const Expr width = chosen("narrow", minimum(trips(store_axis_), trips(load_axis_)));
    const Expr pitch = binary(BinaryOp::BitOr, width, one);
    const Expr fitting = minimum(named_constant("tile_points", area_) / width,
                                 named_constant("tile_cells", capacity) / pitch);
    const Expr length =
        chosen("length", fitting / thresholds::narrow_tile_grain * thresholds::narrow_tile_grain);
    const auto side = [&](int axis, BinaryOp is_narrow) -> Digit {
      const Expr test = binary(is_narrow, trips(store_axis_), trips(load_axis_));
      const Expr extent = chosen("tile_" + name_of(axis), select(test, width, length));
      const Expr reciprocal = reciprocal_of(extent, code, site_.names);
      return {axis, extent, one, reciprocal,
              chosen(name_of(axis) + "_pitch", select(test, one, pitch))};
    };
    const Digit stored = side(store_axis_, BinaryOp::LessEqual);
    const Digit loaded = side(load_axis_, BinaryOp::Greater);
    const Digits passes = {{no_axis, named_constant("passes", area_ / tiles_.threads), one}};
    plan_.layout = {.registers = passes, .lanes = {stored, loaded}};
    site_.kernel.summary =
        "A tile a block, as narrow as the shorter loop, turned in shared memory.";
    if (!is_alone) site_.kernel.label = "narrow";
    code.push_back(kernel(
        {.registers = passes, .lanes = {loaded, stored}, .offsets = {loaded, stored}}, capacity));
    return code;
  }

  Expr is_narrow() const {
    return binary(BinaryOp::Or, less(trips(store_axis_), index_constant(tiles_.along_stores)),
                  less(trips(load_axis_), index_constant(tiles_.along_loads * 3 / 2)));
  }

 private:
  std::string name_of(int axis) const { return stem_of(plan_.axes[axis].name); }
  Expr trips(int axis) const { return trip_count(site_.nest.loops[axis]); }

  Stmt kernel(const Layout& tile, int capacity) {
    plan_.streams = tiles_.streams;
    for (Stream& it : plan_.streams) {
      give_tile(it, capacity > 0 ? 1 : 2, site_.names);
      it.layout = tile;
      it.capacity = capacity;
      it.is_async = copies_anywhere(it.array.type, site_.context.target);
    }
    site_.kernel.plan = std::make_shared<Plan>(plan_);
    site_.remark(fmt::format("loads along '{}' pass through a shared tile", name_of(load_axis_)));
    return site_.with_body(site_.nest.to_block());
  }

  const TransposePlan& tiles_;
  KernelSite site_;
  Plan plan_ = plan_over(site_.nest);
  const int load_axis_ = tiles_.load_axis;
  const int store_axis_ = plan_.axis_of(site_.nest.loops.back().counter);
  const int area_ = tiles_.along_stores * tiles_.along_loads;
};

}  // namespace

TransposePlan plan_transposes(const Nest& nest, const PassContext& context) {
  const Target& target = context.target;
  const Tuning& tuning = context.tuning;
  TransposePlan plan{
      .along_stores = tuning.tile_columns > 0 ? tuning.tile_columns : thresholds::transposing_side,
      .along_loads = tuning.tile_rows > 0 ? tuning.tile_rows : target.shared_banks};
  for (int axis = 0; axis + 1 < std::ssize(nest.loops); ++axis) {
    std::vector<Stream> streams = crossing_loads(nest, nest.loops[axis].counter);
    if (streams.size() <= plan.streams.size()) continue;
    plan.streams = std::move(streams);
    plan.load_axis = axis;
  }
  if (plan.streams.empty()) return {};
  if (contains_stmt<ForLoop, While>(nest.body)) return {.refusal = "the body has a loop"};
  if (!nest.is_rectangular()) return {.refusal = "a loop's bounds vary"};
  int bytes = 0;
  for (const Stream& it : plan.streams) {
    const int row = plan.along_loads * it.array.type.element_bytes();
    const int padding = thresholds::most_padding_units * target.bank_bytes;
    bytes += plan.along_stores * (row + std::max(padding, row / pitch_share));
  }
  if (tuning.tile_rows == 0 && tuning.tile_columns == 0) {
    for (; bytes > target.static_shared_bytes; bytes /= 2) plan.along_stores /= 2;
    if (plan.along_stores < plan.along_loads) return {.refusal = "the tiles would not fit"};
  }
  plan.threads = tuning.threads > 0 ? tuning.threads
                                    : std::min(thresholds::transposing_block,
                                               plan.along_stores * plan.along_loads);
  plan.impossible = why_impossible(plan, bytes, target);
  return plan;
}

Block with_transposing_tiles(const TransposePlan& tiles, const KernelSite& site) {
  TransposePlanner narrow(tiles, site);
  const Expr is_narrow = simplify(narrow.is_narrow());
  if (evaluate(is_narrow) == 1) return narrow.narrow(true);
  const Block fixed = TransposePlanner(tiles, site).fixed();
  return evaluate(is_narrow) == 0 ? fixed : either(is_narrow, narrow.narrow(false), fixed);
}

}  // namespace heddle
