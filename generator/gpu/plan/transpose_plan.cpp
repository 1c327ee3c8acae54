#include "generator/gpu/plan/transpose_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/records/turned_lines.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/records.h"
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

Candidate in_fixed_tiles(const TransposePlan& tiles, const Nest& nest, const KernelSite& site) {
  const Target& target = site.context.target;
  Candidate it = candidate_over(nest, RootOperation::Transpose);
  const int stores = it.inner_axis();
  const int loads = tiles.load_axis;
  const int area = tiles.along_stores * tiles.along_loads;
  const auto name_of = [&](int axis) { return stem_of(it.plan.axes[axis].name); };
  const Expr threads = named_constant("threads", tiles.threads);
  const Expr stored = named_constant("tile_" + name_of(stores), tiles.along_stores);
  const Expr loaded = named_constant("tile_" + name_of(loads), tiles.along_loads);
  it.plan.layout.lanes = lanes_along(stores, stored, loads, threads);
  it.plan.layout.then(&Layout::registers, loads, area / tiles.threads);
  Layout tile{.lanes = lanes_along(loads, loaded, stores, threads)};
  tile.then(&Layout::offsets, loads, loaded).then(&Layout::offsets, stores, stored);
  it.plan.streams = tiles.streams;
  for (Stream& stream : it.plan.streams) {
    give_tile(stream, 2, site.names);
    stream.layout = tile;
    stream.is_async = copies_anywhere(stream.array.type, target);
  }
  it.threads = tiles.threads;
  it.resident_blocks = resident_blocks_for(nest.body, it.threads, target);
  if (nest.loops.size() > 2) {
    it.is_idle = less(trip_count(nest.loops[stores]) * trip_count(nest.loops[loads]),
                      index_constant(thresholds::least_turned_plane));
  }
  it.summary = fmt::format(
      "A {} x {} tile a block, turned in shared memory so that loads and stores both coalesce.",
      tiles.along_stores, tiles.along_loads);
  it.remarks = {fmt::format("loads along '{}' pass through a shared tile", name_of(loads))};
  return it;
}

Offer offer_fixed_tiles(const Nest& nest, const KernelSite& site) {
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
  return {{in_fixed_tiles(plan, nest, site)}};
}

}  // namespace

Offer offer_transposes(const Nest& nest, const KernelSite& site) {
  Offer offer = offer_fixed_tiles(nest, site);
  std::optional<Candidate> lines = turned_lines(nest, site);
  if (!lines || !offer.impossible.empty()) return offer;
  if (offer.candidates.empty()) return {{*lines}};
  // A fixed tile copies single cells, and only its loads. That is faster for words in long rows.
  const Plan& fixed = offer.candidates.front().plan;
  const Tuning& tuning = site.context.tuning;
  const bool has_words = std::ranges::all_of(fixed.streams, [&](const Stream& it) {
    return it.array.type.element_bytes() >= site.context.target.bank_bytes;
  });
  if (has_words || tuning.tile_rows > 0 || tuning.tile_columns > 0 || tuning.threads > 0) {
    const auto is_short = [&](const Digit& side, int halves) {
      return less(trip_count(nest.loops[side.axis]),
                  index_constant(*evaluate(side.extent) * halves / 2));
    };
    const Digits& sides = fixed.streams.front().layout.offsets;
    const Expr is_narrow = binary(BinaryOp::Or, is_short(sides[1], 2), is_short(sides[0], 3));
    lines->when = lines->when ? all_of({is_narrow, lines->when}) : is_narrow;
  }
  offer.candidates.insert(offer.candidates.begin(), *lines);
  return offer;
}

}  // namespace heddle
