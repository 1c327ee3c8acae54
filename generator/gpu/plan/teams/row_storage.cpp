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

std::vector<Holding> holdings_for(const RowPlan& plan, const Target& target) {
  const bool reuses = std::ranges::any_of(plan.streams, is_reused);
  const bool has_wide_cells = std::ranges::any_of(plan.streams, [](const RowStream& stream) {
    return is_held(stream) && stream.array.type.element_bytes() >= word_bytes;
  });
  if (!reuses && !has_wide_cells) return {};

  const int words = held_words(plan);
  const bool is_light = !is_heavy(plan.nest.body);
  const int blocks =
      is_light && words <= 2 ? std::max(1, target.resident_threads / target.block_threads) : 1;
  const bool is_alone = plan.nest.loops.empty();
  std::vector<Holding> holdings = {
      {std::max(1, 2 * thresholds::words_in_flight / blocks / words),
       reuses || is_alone ? target.block_threads : thresholds::most_threads_for_one_pass, blocks}};
  if (holdings.front().threads < target.block_threads)
    holdings.front().resident_blocks *= target.block_threads / holdings.front().threads;
  const int spare = thresholds::long_row_registers - reserved_registers(plan.nest.body);
  const int threads =
      std::min(target.registers / thresholds::long_row_registers, target.block_threads);
  const Holding longest{std::min(spare, thresholds::long_row_words / threads) / words, threads};
  if (reuses && longest.capacity() > holdings.front().capacity()) holdings.push_back(longest);
  return holdings;
}

}  // namespace heddle
