#include "generator/gpu/plan/transpose_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// An odd pitch takes at most one part in so many more room.
constexpr int pitch_share = 8;

struct TransposePlan {
  std::vector<Stream> streams;
  int load_axis = 0;
  int along_stores = 0;  // The tile's extent in the innermost loop,
  int along_loads = 0;   // and along `load_axis`.
  int threads = 0;
};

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
  TransposePlanner(const TransposePlan& tiles, const Nest& nest, const KernelSite& site)
      : tiles_(tiles), site_(site), it_(candidate_over(nest, RootOperation::Transpose)) {}

  Candidate fixed() {
    const Expr threads = named_constant("threads", tiles_.threads);
    const Expr stored = named_constant("tile_" + name_of(store_axis_), tiles_.along_stores);
    const Expr loaded = named_constant("tile_" + name_of(load_axis_), tiles_.along_loads);
    plan_.layout.lanes = lanes_along(store_axis_, stored, load_axis_, threads);
    plan_.layout.then(&Layout::registers, load_axis_, area_ / tiles_.threads);
    Layout tile{.lanes = lanes_along(load_axis_, loaded, store_axis_, threads)};
    tile.then(&Layout::offsets, load_axis_, loaded).then(&Layout::offsets, store_axis_, stored);
    it_.summary = fmt::format(
        "A {} x {} tile a block, turned in shared memory so that loads and stores both coalesce.",
        tiles_.along_stores, tiles_.along_loads);
    return with_tiles(tile, 0);
  }

  // The narrow side spans its whole loop, and the other takes what is left of the area.
  Candidate narrow() {
    Block& code = it_.launcher;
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
    it_.summary = "A tile a block, as narrow as the shorter loop, turned in shared memory.";
    it_.label = "narrow";
    it_.when = binary(BinaryOp::Or, less(trips(store_axis_), index_constant(tiles_.along_stores)),
                      less(trips(load_axis_), index_constant(tiles_.along_loads * 3 / 2)));
    return with_tiles({.registers = passes, .lanes = {loaded, stored}, .offsets = {loaded, stored}},
                      capacity);
  }

 private:
  std::string name_of(int axis) const { return stem_of(plan_.axes[axis].name); }
  Expr trips(int axis) const { return trip_count(it_.nest.loops[axis]); }

  Candidate with_tiles(const Layout& tile, int capacity) {
    plan_.streams = tiles_.streams;
    for (Stream& it : plan_.streams) {
      give_tile(it, capacity > 0 ? 1 : 2, site_.names);
      it.layout = tile;
      it.capacity = capacity;
      it.is_async = copies_anywhere(it.array.type, site_.context.target);
    }
    it_.threads = tiles_.threads;
    it_.resident_blocks = resident_blocks_for(it_.nest.body, it_.threads, site_.context.target);
    if (it_.nest.loops.size() > 2)
      it_.is_idle = less(trips(store_axis_) * trips(load_axis_), index_constant(area_ / 2));
    it_.remarks = {fmt::format("loads along '{}' pass through a shared tile", name_of(load_axis_))};
    return it_;
  }

  const TransposePlan& tiles_;
  const KernelSite& site_;
  Candidate it_;
  Plan& plan_ = it_.plan;
  const int load_axis_ = tiles_.load_axis;
  const int store_axis_ = it_.inner_axis();
  const int area_ = tiles_.along_stores * tiles_.along_loads;
};

}  // namespace

Offer offer_transposes(const Nest& nest, const KernelSite& site) {
  const Target& target = site.context.target;
  const Tuning& tuning = site.context.tuning;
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
  if (contains_stmt<ForLoop, While>(nest.body))
    return {.refusal = "no shared tile: the body has a loop"};
  if (!nest.is_rectangular()) return {.refusal = "no shared tile: a loop's bounds vary"};
  int bytes = 0;
  for (const Stream& it : plan.streams) {
    const int row = plan.along_loads * it.array.type.element_bytes();
    const int padding = thresholds::most_padding_units * target.bank_bytes;
    bytes += plan.along_stores * (row + std::max(padding, row / pitch_share));
  }
  if (tuning.tile_rows == 0 && tuning.tile_columns == 0) {
    for (; bytes > target.static_shared_bytes; bytes /= 2) plan.along_stores /= 2;
    if (plan.along_stores < plan.along_loads)
      return {.refusal = "no shared tile: the tiles would not fit"};
  }
  plan.threads = tuning.threads > 0 ? tuning.threads
                                    : std::min(thresholds::transposing_block,
                                               plan.along_stores * plan.along_loads);
  if (std::string why = why_impossible(plan, bytes, target); !why.empty())
    return {.impossible = std::move(why)};
  return {
      {TransposePlanner(plan, nest, site).narrow(), TransposePlanner(plan, nest, site).fixed()}};
}

}  // namespace heddle
