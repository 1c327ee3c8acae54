#include "generator/gpu/plan/teams/row_storage.h"

#include <algorithm>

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

std::vector<Holding> holdings_for(const RowPlan& plan, bool rereads, const Target& target) {
  using namespace thresholds;
  const bool reuses = std::ranges::any_of(plan.streams, is_reused);
  const bool has_wide_cells = std::ranges::any_of(plan.streams, [](const RowStream& stream) {
    return is_held(stream) && stream.array.type.element_bytes() >= word_bytes;
  });
  if (!reuses && !has_wide_cells) return {};

  const int words = held_words(plan);
  const bool is_light = !is_heavy(plan.nest.body);
  const int of_full_card = target.registers / target.resident_threads;
  const int of_full_block = target.registers / target.block_threads;
  const int cells =
      std::clamp(2 * brief_row_cells / words, 1, brief_row_cells * (has_wide_cells ? 1 : 2));
  const int registers = is_light && words == 1 && has_wide_cells ? of_full_card : of_full_block;
  std::vector<Holding> holdings;
  const auto add = [&](const Holding& it) {
    if (holdings.empty() || it.capacity() > holdings.back().capacity()) holdings.push_back(it);
  };
  if (plan.nest.loops.empty()) {
    add({"", cells, target.block_threads, of_full_block, true});
  } else {
    add({"narrow_", cells, target.warp_lanes / 2, registers, true});
    add({"", cells, brief_row_threads, registers});
    if (reuses) {
      const int long_cells = long_row_words / (is_light || !has_wide_cells ? 1 : 2) / words;
      add({"long_", long_cells, target.block_threads / 2, of_full_block, false, true});
    }
  }
  const int spare = longer_row_registers - reserved_registers(plan.nest.body);
  const int threads = std::min(target.registers / longer_row_registers, target.block_threads);
  const int most_cells = std::min(spare, most_held_words / threads) / words;
  if (rereads) add({"longer_", most_cells, threads, longer_row_registers, false, true});
  return holdings;
}

}  // namespace heddle
