#include "generator/gpu/plan/vector_plan.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/flatten_rows.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/elements.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int mask_bits = 64;

int power_of_two_in(int number) { return number & -number; }

// The fewest iterations after which the widest stream has moved on by whole vectors.
int lanes_for(const VectorPlan& plan, const std::vector<Access>& accesses, const Var& counter,
              int vector_bytes) {
  int widest = 1;
  for (const Access& access : accesses) {
    if (motion_along(access, counter) != Motion::Contiguous) continue;
    widest = std::max(widest, access.array.type.element_bytes());
  }
  for (const Stream& stream : plan.streams) {
    widest = std::max(widest, power_of_two_in(stream.stride) * stream.array.type.element_bytes());
  }
  return std::max(1, vector_bytes / widest);
}

// Lanes spread the single accesses of neighbouring threads further apart. The cache makes up for
// that in a gather, which is worth it where the stores gain.
bool can_stay_single(const Access& access, const Var& counter, const VectorPlan& plan) {
  const Motion motion = motion_along(access, counter);
  if (motion == Motion::Contiguous || motion == Motion::Still) return true;
  return !access.is_write && std::ranges::any_of(plan.streams, [&](const Stream& it) {
    if (motion != Motion::Strided) return it.is_stored;
    return stride_along(access, counter) == it.stride && access.is_conditional;
  });
}

size_t anchor_of(const VectorPlan& plan, const Nest& nest) {
  const auto anchor = std::ranges::max_element(plan.streams, {}, [&](const Stream& stream) {
    const auto moves = [&](const ForLoop& loop) { return uses(stream.subscript, loop.counter); };
    return std::tuple(stream.is_stored, stream.stride > 0, std::ranges::count_if(nest.loops, moves),
                      stream.stride * stream.array.type.element_bytes());
  });
  return anchor - plan.streams.begin();
}

}  // namespace

const Stream& VectorPlan::anchor() const {
  return *std::ranges::find_if(streams, &Stream::is_anchor);
}

void VectorPlan::add_to(Plan& plan, int axis) const {
  plan.layout.then(&Layout::registers, axis, lanes);
  for (const Stream& stream : streams) plan.streams.emplace_back(stream).at = axis;
}

VectorPlan vectors_in(const Plan& plan, const Var& counter) {
  const int axis = plan.axis_of(counter);
  VectorPlan vectors{.streams = plan.streams};
  std::erase_if(vectors.streams, [&](const Stream& it) { return it.at != axis; });
  if (std::ranges::none_of(vectors.streams, &Stream::is_anchor)) return {};
  vectors.lanes = static_cast<int>(*evaluate(count_along(plan.layout.registers, axis)));
  return vectors;
}

VectorPlan plan_vectors(const Nest& nest, const Target& target, const Tuning& tuning) {
  if (contains_stmt<ForLoop, While>(nest.body)) return {.refusal = "the body has a loop"};
  if (exits_early(nest.body)) return {.refusal = "the body may end early"};
  const Var& counter = nest.loops.back().counter;
  const std::vector<Access> accesses = accesses_in(nest.to_block());

  VectorPlan plan;
  int vector_bytes = tuning.vector_bytes > 0 ? tuning.vector_bytes : target.vector_bytes;
  VarSet seen;
  for (const Access& access : accesses) {
    vector_bytes = std::max(vector_bytes, access.array.type.element_bytes());
    if (!seen.emplace(access.array.name, access.array).second) continue;
    for (Stream& stream : streams_of(accesses_to(access.array, accesses), nest)) {
      plan.streams.push_back(std::move(stream));
    }
  }
  for (const Access& access : accesses) {
    const bool is_held = std::ranges::any_of(plan.streams, [&](const Stream& it) {
      return field_of(it, access.array, access.index).has_value();
    });
    if (is_held || can_stay_single(access, counter, plan)) continue;
    return {.refusal = "'" + stem_of(access.array.name) + "' is not contiguous"};
  }
  if (std::ranges::none_of(plan.streams, [](const Stream& it) { return it.stride > 0; }))
    return {.refusal = "no array is used in every iteration"};
  plan.streams[anchor_of(plan, nest)].is_anchor = true;
  plan.lanes = lanes_for(plan, accesses, counter, vector_bytes);
  for (const Stream& stream : plan.streams) {
    if (!stream.is_masked) continue;
    if (stream.fields > mask_bits) return {.refusal = "a store is too wide"};
    while (plan.lanes > thresholds::most_masked_lanes || stream.cells(plan.lanes) > mask_bits)
      plan.lanes /= 2;
  }
  for (Stream& stream : plan.streams) {
    stream.width = std::min({power_of_two_in(plan.lanes * stream.stride),
                             vector_bytes / stream.array.type.element_bytes(),
                             static_cast<int>(std::bit_ceil<unsigned>(stream.cells(plan.lanes)))});
  }
  return plan;
}

int block_for(const VectorPlan& vectors, const Target& target) {
  int loaded = 0;
  for (const Stream& it : vectors.streams)
    loaded += it.is_loaded ? it.cells(vectors.lanes) * it.array.type.element_bytes() : 0;
  return loaded < target.vector_bytes ? thresholds::brief_block : thresholds::streaming_block;
}

Offer offer_vectors(const Nest& nest, const KernelSite& site) {
  const VectorPlan vectors = plan_vectors(nest, site.context.target, site.context.tuning);
  if (!vectors.stores_vectors()) {
    return {.refusal = "not vectorized: " +
                       (vectors.streams.empty() ? vectors.refusal : "no store would gain")};
  }
  Candidate it = candidate_over(nest, RootOperation::Vectors);
  vectors.add_to(it.plan, it.inner_axis());
  it.spread_along_rows(block_for(vectors, site.context.target), site.context.tuning);
  if (nest.loops.size() == 1 &&
      block_for(vectors, site.context.target) == thresholds::brief_block) {
    for (Stream& stream : it.plan.streams) stream.is_prefetched = stream.is_loaded;
  }
  it.plan = with_staged_stores(it.plan, it.threads, site);
  const int short_row = stores_run_on(nest) ? thresholds::flat_row_cells_times_lanes / vectors.lanes
                                            : thresholds::flat_pitched_row_cells;
  it.is_idle = less(trip_count(nest.loops.back()), named_constant("short_row_cells", short_row));
  return {{it}};
}

}  // namespace heddle
