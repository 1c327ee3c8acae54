#include "generator/gpu/plan/cost/predict.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "generator/gpu/plan/cost/footprint.h"
#include "generator/gpu/plan/cost/spread.h"
#include "generator/gpu/plan/registers.h"
#include "generator/target/rates.h"
#include "generator/target/thresholds/cost.h"

namespace heddle::cost {
namespace {

using namespace ir;
using namespace thresholds;

constexpr double word_bytes = 4;

// How long a thread waits for the loads in one loop's body.
struct Waits {
  double batches = 0;
  double words = 0;  // In each.
  double seconds = 0;
  double missing = 0;  // The share of the loads that must wait so long.
  bool is_gathered = false;
};

class Model {
 public:
  Model(const Kernel& kernel, const Sizes& sizes) : kernel_(kernel), sizes_(sizes) {}

  Prediction run() && {
    count_arithmetic();
    for (const TracedStream& it : trace_.streams) count(it);

    // The multiprocessors with the most blocks end last.
    const double blocks = std::ceil(spread_.blocks / target_.multiprocessors);
    const double clock = blocks / rates_.clocks;
    const double warps = std::ceil(spread_.threads / target_.warp_lanes);
    double depth = 0;
    double points = 1;
    for (size_t at = 0; at < trace_.loops.size(); ++at) {
      depth += trace_.loops[at].binding == Binding::Parallel ? 1 : 0;
      points *= spread_.loops[at].at_once;
    }
    const double instructions = instructions_ + warps * depth * thread_start_cost;
    const double pace = std::max(dependent_clocks / std::sqrt(points), independent_clocks);
    const double life = waiting() + (instructions / warps * pace + pauses_) / rates_.clocks;
    return {{memory_bytes_ / rates_.memory_bytes, clock * cache_bytes_ / cache_bytes_a_clock,
             clock * turns_, clock * instructions * target_.warp_lanes / rates_.lanes,
             clock * doubles_ * target_.warp_lanes / rates_.double_lanes,
             std::ceil(blocks / resident_blocks_) * life, spread_.blocks * block_seconds},
            trace_.guesses_trips};
  }

 private:
  // How often a block's warps run what varies with these loops.
  double times(LoopSet loops) const {
    double product = spread_.working_warps;
    for (size_t at = 0; at < trace_.loops.size(); ++at) {
      if (!holds(loops, at)) continue;
      product *= spread_.loops[at].a_thread / (trace_.loops[at].is_dot ? plan_.atom.steps : 1);
    }
    return product;
  }

  void count_arithmetic() {
    for (const auto& [loops, it] : trace_.arithmetic) {
      instructions_ += times(loops) * (it.words + it.doubles);
      doubles_ += times(loops) * it.doubles;
    }
    for (size_t at = 0; at < trace_.loops.size(); ++at) {
      const TracedLoop& loop = trace_.loops[at];
      const double halvings = loop.reductions * std::log2(spread_.loops[at].threads);
      instructions_ += times(loop.around) * halvings * combining_cost;
      pauses_ += times(loop.around) / spread_.working_warps * halvings * shuffle_clocks;
    }
  }

  // The bytes that the stream touches while each loop takes so many of its iterations.
  double bytes_of(const TracedStream& it, double LoopSpread::* trips, double unit) const {
    std::vector<Run> runs;
    runs.reserve(it.steps.size());
    for (size_t at = 0; at < it.steps.size(); ++at)
      runs.push_back({it.steps[at], trips ? spread_.loops[at].*trips : trace_.loops[at].trips});
    return footprint(it.offsets, runs, it.array.type.element_bytes(), unit);
  }

  // Those that one instruction of a warp touches.
  double bytes_of_warp(const TracedStream& it, double width, double unit) const {
    std::vector<Run> runs;
    runs.reserve(it.steps.size());
    for (size_t at = 0; at < it.steps.size(); ++at)
      runs.push_back({it.steps[at] * spread_.loops[at].lane_step, spread_.loops[at].lanes});
    const double bytes = footprint({0}, runs, width, unit);
    return it.reach > 0 ? std::min(bytes, std::max(it.reach, unit)) : bytes;
  }

  // How often a thread moves the cells that it holds at once. Loops that leave them be are inside.
  double batches_of(const TracedStream& it) const {
    double around = 1;
    double batches = 1;
    for (size_t at = 0; at < it.steps.size(); ++at) {
      if (!holds(it.around, at)) continue;
      around *= spread_.loops[at].a_thread / spread_.loops[at].at_once;
      if (it.steps[at] != 0) batches = around;
    }
    return batches;
  }

  const Stream* route_of(const TracedStream& it) const {
    const Stream* found = nullptr;
    for (const Stream& stream : plan_.streams) {
      bool is_here = stream.at == no_axis;
      for (size_t at = 0; at < trace_.loops.size(); ++at)
        is_here |= holds(it.around, at) && plan_.axis_of(trace_.loops[at].counter) == stream.at;
      if (!is_here || stream.array != it.array ||
          (stream.is_prefetched && stream.route == Route::InPlace))
        continue;
      if (it.touch == Touch::Load ? stream.is_loaded : stream.is_stored) return &stream;
      found = &stream;
    }
    return found;
  }

  bool is_in_dot(const TracedStream& it) const {
    return it.around != 0 && trace_.loops[std::bit_width(it.around) - 1].is_dot;
  }

  void count(const TracedStream& it) {
    const Stream* route = route_of(it);
    const bool is_load = it.touch == Touch::Load;
    const bool moves = !route || (is_load ? route->is_loaded : route->is_stored);
    const double cell = it.array.type.element_bytes();
    const double width = cell * (route && !(is_load && route->reads_memory) ? route->width : 1);
    if (route && route->route == Route::Bins) {
      count_shared(it, cell);
    } else if (is_in_dot(it) || (route && route->route == Route::Shared)) {
      count_shared(it, is_in_dot(it)                         ? target_.vector_bytes
                       : route->record && !route->is_aligned ? cell
                                                             : width);
      if (moves && staged_.emplace(it.array.name, it.touch).second) count_copies(it, width);
    } else if (moves || route->at == no_axis) {
      count_in_place(it, width);
    }
  }

  void count_shared(const TracedStream& it, double width) {
    const double accesses =
        spread_.working_warps * batches_of(it) * bytes_of(it, &LoopSpread::at_once, 1) / width;
    const double points = bytes_of_warp(it, 1, 1);
    instructions_ += accesses;
    turns_ += accesses * std::ceil(points * width / cache_line_bytes);
  }

  // Between memory and a shared tile. All of the block's threads take part, and coalesce.
  void count_copies(const TracedStream& it, double width) {
    const double bytes = bytes_of(it, &LoopSpread::a_block, 1);
    const double sectors = bytes_of(it, &LoopSpread::a_block, memory_sector_bytes);
    instructions_ += bytes / width / target_.warp_lanes * (access_cost + 1);
    turns_ += (bytes + sectors) / cache_line_bytes;
    cache_bytes_ += sectors;
    const double seconds = count_memory(it);
    if (it.touch != Touch::Load) return;
    Waits& waits = waits_[it.around];
    double tiles = 1;
    for (size_t at = 0; at < it.steps.size(); ++at) {
      const bool is_tiled =
          !digits_along(plan_.layout.registers, plan_.axis_of(trace_.loops[at].counter)).empty();
      if (holds(it.around, at) && is_tiled)
        tiles *= spread_.loops[at].a_thread / spread_.loops[at].at_once;
    }
    waits = {std::max(1.0, tiles / plan_.stages), most_words_in_flight,
             std::max(waits.seconds, seconds), 1};
  }

  void count_in_place(const TracedStream& it, double width) {
    const double batches = batches_of(it);
    const double held = bytes_of(it, &LoopSpread::at_once, width);
    const double accesses = spread_.working_warps * batches * held / width;
    const double sectors = accesses * bytes_of_warp(it, width, memory_sector_bytes);
    const double lines = bytes_of_warp(it, width, cache_line_bytes);
    const double cell = it.array.type.element_bytes();
    // Narrow cells are taken out of their words, or put into them.
    instructions_ += accesses * (access_cost + (cell < word_bytes ? width / cell : 0));
    turns_ += accesses * lines / cache_line_bytes;
    const double seconds = count_memory(it);
    if (it.touch != Touch::Load) {
      cache_bytes_ += sectors * (it.touch == Touch::Atomic ? atomic_sector_cost : 1);
      return;
    }
    // A multiprocessor's own cache serves the cells that its threads share or soon come back to.
    const bool is_evicted = lines * spread_.working_warps * resident_blocks_ > rates_.local_bytes;
    const bool stays = whole_bytes(it) < rates_.local_bytes * useful_cache_share;
    const double distinct = bytes_of(it, &LoopSpread::a_block, memory_sector_bytes);
    const double missed = stays ? 0 : is_evicted ? sectors : std::min(sectors, distinct);
    cache_bytes_ += missed;
    Waits& waits = waits_[it.around];
    waits.batches = std::max(waits.batches, batches);
    waits.words += stays ? 0 : held / std::min(width, word_bytes);
    waits.seconds = std::max(waits.seconds, seconds);
    waits.missing = std::max(waits.missing, missed / std::max(sectors, 1.0));
    waits.is_gathered |= it.reach > 0 && !stays;
  }

  double whole_bytes(const TracedStream& it) const {
    const double bytes = bytes_of(it, nullptr, memory_sector_bytes);
    if (it.span > 0) return std::min(bytes, it.span);
    const bool is_cached = it.reach > 0 && it.reach < rates_.cache_bytes * useful_cache_share;
    return is_cached ? std::min(bytes, it.reach) : bytes;
  }

  // Returns how long a load of it waits. A later pass over the cells finds what the cache holds.
  double count_memory(const TracedStream& it) {
    const bool is_again = std::any_of(trace_.streams.data(), &it, [&](const TracedStream& other) {
      return other.array == it.array && counted_.contains(&other) &&
             (other.touch != Touch::Load || (it.touch == Touch::Load && other.around != it.around));
    });
    counted_.insert(&it);
    const double room = rates_.cache_bytes * useful_cache_share;
    const double live = bytes_of(it, &LoopSpread::a_block, memory_sector_bytes) *
                        std::min(spread_.blocks, resident_blocks_ * target_.multiprocessors);
    const double missed = whole_bytes(it) * (is_again ? std::max(0.0, 1 - room / live) : 1);
    memory_bytes_ += missed * (it.touch == Touch::Atomic ? 2 : 1);
    return missed > room ? memory_seconds : cache_seconds;
  }

  double waiting() const {
    double seconds = 0;
    for (const auto& [loops, it] : waits_) {
      const double together = std::min(std::max<double>(trips_in_flight, plan_.stages),
                                       most_words_in_flight / std::max(it.words, 1.0));
      const double later = std::max(0.0, it.batches / together - 1);
      const double each =
          std::max(local_seconds, it.seconds * std::min(1.0, it.missing * together));
      seconds += (it.seconds + later * each) * (it.is_gathered ? 2 : 1);
    }
    return seconds;
  }

  double blocks_that_fit() const {
    double registers = reserved_registers(kernel_.body);
    for (const TracedStream& it : trace_.streams) {
      const double words = bytes_of(it, &LoopSpread::at_once, word_bytes) / word_bytes;
      registers += it.touch == Touch::Load ? std::min(words, most_words_in_flight) / 2 : 0;
    }
    std::map<std::string, double> tiles;
    for (const Stream& it : plan_.streams) {
      if (it.route < Route::Shared) continue;
      const double cells = sizes_.value_of(count_of(it.layout.offsets)).value_or(0);
      tiles[it.tile.name] = std::max<double>(cells, it.capacity) * it.tile.type.element_bytes();
    }
    double shared = 1;
    for (const auto& [name, bytes] : tiles) shared += bytes * plan_.stages;
    const double by_registers = kernel_.resident_blocks > 0
                                    ? kernel_.resident_blocks * kernel_.threads / spread_.threads
                                    : target_.registers / registers / spread_.threads;
    return std::clamp<double>(std::floor(std::min({by_registers, rates_.local_bytes / shared,
                                                   target_.resident_threads / spread_.threads})),
                              1, most_resident_blocks);
  }

  const Kernel& kernel_;
  const Sizes& sizes_;
  const Target& target_ = sizes_.target();
  const Rates& rates_ = rates_of(target_);
  const Plan plan_ = kernel_.plan ? *kernel_.plan : Plan();
  const Trace trace_ = trace_of(kernel_.body, sizes_);
  const Spread spread_ = spread_of(trace_, kernel_, plan_, sizes_);
  const double resident_blocks_ = blocks_that_fit();

  double memory_bytes_ = 0;  // Of the whole grid. The rest are of one block.
  double cache_bytes_ = 0;
  double turns_ = 0;
  double instructions_ = 0;
  double doubles_ = 0;
  double pauses_ = 0;  // In clocks.
  std::map<LoopSet, Waits> waits_;
  std::set<std::pair<std::string, Touch>> staged_;
  std::set<const TracedStream*> counted_;
};

}  // namespace

double Prediction::seconds() const {
  double sum = 0;
  for (const double it : limits) sum += std::pow(it, overlap_order);
  return launch_seconds + std::pow(sum, 1 / overlap_order);
}

std::string_view Prediction::limit() const {
  const auto* longest = std::ranges::max_element(limits);
  return *longest < launch_seconds ? limit_names.back() : limit_names[longest - limits.begin()];
}

Prediction predict(const Kernel& kernel, Sizes sizes) {
  sizes.define_block(kernel.block);
  return Model(kernel, sizes).run();
}

}  // namespace heddle::cost
