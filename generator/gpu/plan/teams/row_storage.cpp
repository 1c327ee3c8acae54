#include "generator/gpu/plan/teams/row_storage.h"

#include <algorithm>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/plan/registers.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int word_bytes = 4;

// The most registers that one iteration's cells take when a sweep starts.
int held_words(const RowPlan& plan) {
  int most = 1;
  for (size_t number = 0; number < plan.sweeps.size(); ++number) {
    int words = 0;
    for (const RowStream& stream : plan.streams) {
      const bool has_values = stream.first_use() < number || stream.uses[number].is_loaded;
      if (is_held(stream) && has_values && number <= stream.last_use())
        words += std::max(1, stream.array.type.element_bytes() / word_bytes);
    }
    most = std::max(most, words);
  }
  return most;
}

}  // namespace

bool is_reused(const RowStream& stream) {
  return !stream.is_broadcast && stream.first_use() != stream.last_use();
}

bool is_held(const RowStream& stream) {
  return is_reused(stream) || (!stream.is_broadcast && stream.uses[stream.first_use()].is_loaded);
}

std::vector<Holding> holdings_for(const RowPlan& plan, bool rereads, const PassContext& context) {
  using namespace thresholds;
  const Target& target = context.target;
  const bool reuses = std::ranges::any_of(plan.streams, is_reused);
  int widest = 0;
  for (const RowStream& stream : plan.streams)
    widest = std::max(widest, is_held(stream) ? stream.array.type.element_bytes() : 0);
  if (widest < (reuses ? least_held_bytes : word_bytes)) return {};

  const int words = held_words(plan);
  const bool is_narrow = widest < word_bytes;
  const bool is_light = !is_heavy(plan.nest.body);
  const int lanes = target.warp_lanes;
  const int registers = target.registers / target.block_threads;
  const int cells = context.tuning.thread_cells > 0 ? context.tuning.thread_cells
                                                    : std::max(1, brief_row_words / words);
  const bool prefetches = is_narrow && !plan.nest.loops.empty() &&
                          Domain(plan.nest.to_block()).is_parameter(trip_count(plan.sweep(0)));
  std::vector<Holding> holdings;
  const auto add = [&](const Holding& it) {
    if (holdings.empty() || it.capacity() > holdings.back().capacity()) holdings.push_back(it);
  };
  if (plan.nest.loops.empty()) {
    add({"", cells, target.block_threads, registers, lanes});
  } else {
    const int few = std::min(cells, narrow_row_cells);
    add({"tiny_", few, tiny_row_lanes, registers, tiny_row_lanes});
    add({"narrow_", few, narrow_row_lanes, registers, narrow_row_lanes});
    add({"", cells, reuses ? brief_row_threads : brief_row_threads / 2, registers, lanes, false,
         prefetches});
    const int long_cells = long_row_words / (is_light || is_narrow ? 1 : 2) / words;
    // One team alone on a multiprocessor is slower than a single pass: 75% and 96% for a loss.
    if (reuses)
      add({"long_", long_cells, target.block_threads / (rereads ? 1 : 2), registers, lanes, true,
           prefetches});
  }
  const int spare = longer_row_registers - reserved_registers(plan.nest.body);
  const int threads = std::min(target.registers / longer_row_registers, target.block_threads);
  const int most_cells = std::min(spare, most_held_words / threads) / words;
  if (rereads) add({"longer_", most_cells, threads, longer_row_registers, lanes, true, prefetches});
  return holdings;
}

Holding holding_for_scan(const RowPlan& plan, int tile_bytes, const Target& target) {
  using namespace thresholds;
  const int threads =
      std::clamp(scan_tile_bytes / tile_bytes / target.warp_lanes * target.warp_lanes,
                 target.warp_lanes, scan_threads);
  const int cells =
      std::min(long_row_words / held_words(plan), scan_tile_bytes / tile_bytes / threads);
  const bool needs_more =
      has_long_operation(plan.nest.body) ||
      std::ranges::any_of(reductions_out_of(plan.sweep(0).body), regroups_floats);
  // An odd run keeps the threads on different banks.
  return {"",
          std::max(cells - 1, 0) | 1,
          threads,
          needs_more ? roomy_scan_registers : scan_registers,
          target.warp_lanes,
          true};
}

}  // namespace heddle
