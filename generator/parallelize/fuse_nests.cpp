#include "generator/parallelize/fuse_nests.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <variant>

#include "generator/parallelize/fusion_cost.h"
#include "generator/parallelize/nests/forward_stores.h"
#include "generator/parallelize/nests/zip_loops.h"
#include "generator/parallelize/place_region.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

using Parts = std::vector<Placement>;

Block region_of(const Parts& parts) {
  Block region;
  for (const Placement& part : parts) append(region, part.region);
  return region;
}

// A scan stays alone. So does a nest with atomics, since no proof covers their cells.
bool is_one_nest(const ParallelNests& schedule) {
  return schedule.nests.size() == 1 && !schedule.nests.front().loops.empty() &&
         !contains_stmt<Evaluate>(schedule.nests.front().body);
}

// Whether a statement of the launcher may run before `nests` instead of after. Such statements
// start a reduction, or work out a later nest's constants.
bool can_precede(const Stmt& stmt, const Block& nests, const ScheduleContext& context) {
  if (contains_expr<Load>(Block{stmt})) return false;
  if (const auto* kernel = stmt.as<Kernel>()) {
    return std::ranges::all_of(kernel->body, [&](const Stmt& it) {
      const auto* store = it.as<Store>();
      return store && context.scratch.contains(store->array.name) &&
             !used_vars(nests).contains(store->array.name);
    });
  }
  return (stmt.as<Declare>() || stmt.as<Allocate>()) &&
         !intersect(declared_vars({stmt}), declared_vars(nests));
}

bool reduces_into_shared_array(const Nest& nest, const Parts& parts) {
  return std::ranges::any_of(exprs_in<Address>(nest.body), [&](const Address& cell) {
    const auto uses_it = [&](const Placement& it) {
      return used_vars(it.region).contains(cell.array.name);
    };
    return std::ranges::count_if(parts, uses_it) > 1;
  });
}

// Reductions are sought in a single loop, so the loops are joined first and justified after.
ParallelNests schedule_with_reductions(const Parts& parts, ScheduleContext& context) {
  auto zipped = zip_loops(region_of(parts));
  if (!zipped) return {};
  ParallelNests schedule = schedule_region({zipped->loop}, context);
  if (!is_one_nest(schedule)) return {};
  const Nest& nest = schedule.nests.front();
  for (const ForLoop& loop : nest.loops) zipped->counters.erase(loop.counter.name);
  if (!zipped->counters.empty() || reduces_into_shared_array(nest, parts)) return {};
  return schedule;
}

struct Fusion {
  ParallelNests schedule;  // With one nest.
  LaunchGuard guard;
  Names names;  // Those taken by then.
};

// Or why there is none.
std::variant<Fusion, const char*> try_fusion(const Parts& parts, ScheduleContext context) {
  std::vector<Nest> nests;
  for (const Placement& part : parts) nests.push_back(part.schedule.nests.front());
  const bool reduces =
      std::ranges::any_of(nests, [](const Nest& it) { return contains_stmt<Reduce>(it.body); });
  const Block region = region_of(parts);
  const ParallelNests schedule =
      reduces ? schedule_with_reductions(parts, context) : find_undivided_nest(region);
  if (schedule.nests.empty() || !schedule.promises.empty())
    return "no loop is shown to be parallel over both";
  if (loses_by_fusion(nests, schedule.nests.front(), context))
    return "that would cost a parallel loop, a dot or coalescing";
  const LaunchGuard guard = guard_for(region, schedule, context);
  if (guard.asks_allocations) return "the launcher could not test every overlap";
  return Fusion{schedule, guard, context.names};
}

// Whether the guard can fail only where one nest's own would.
bool asks_nothing_new(const LaunchGuard& guard, const Parts& parts, ScheduleContext context) {
  const auto written_out = [](const LaunchGuard& it) {
    Substitution spans;
    for (const Stmt& stmt : it.setup)
      spans[stmt.as<Declare>()->var.name] = substitute(stmt.as<Declare>()->value, spans);
    return mapped(it.conditions, [&](const Expr& test) { return substitute(test, spans); });
  };
  std::vector<Expr> unasked = written_out(guard);
  for (const Placement& part : parts) {
    for (const Expr& asked : written_out(guard_for(part.region, part.schedule, context)))
      std::erase(unasked, asked);
  }
  return unasked.empty();
}

class Fuser {
 public:
  Fuser(const Parts& sequence, ScheduleContext& context) : sequence_(sequence), context_(context) {}

  Placement run() && {
    while (next_ < sequence_.size()) place_group();
    return std::move(placed_);
  }

 private:
  // Takes the next placement, and as many of the following nests as can join it.
  void place_group() {
    const size_t first = next_;
    Parts parts = {sequence_[next_++]};
    std::optional<Fusion> fusion;
    while (is_one_nest(parts.front().schedule) && parts.size() < thresholds::most_fused_nests) {
      const Block region = region_of(parts);
      const size_t at = next_that_must_follow(region);
      if (at == sequence_.size() || !is_one_nest(sequence_[at].schedule)) break;
      const Placement& nest = sequence_[at];
      if (!intersect(pointers_among(used_vars(region)), used_vars(nest.region))) break;
      if (intersect(declared_vars(region), declared_vars(nest.region))) break;
      Parts more = parts;
      more.push_back(nest);
      auto wider = try_fusion(more, context_);
      if (const auto* why = std::get_if<const char*>(&wider)) {
        placed_.messages.push_back({Severity::Remark, nest.region.front().location(),
                                    fmt::format("not fused with the nest before: {}", *why)});
        break;
      }
      for (; next_ < at; ++next_) placed_.add(sequence_[next_]);
      next_ = at + 1;
      parts = std::move(more);
      fusion = std::get<Fusion>(std::move(wider));
    }
    placed_.add(fusion ? place_fused(*fusion, parts, temporaries_since(first)) : parts.front());
  }

  size_t next_that_must_follow(const Block& nests) const {
    const auto moves = [&](const Stmt& stmt) { return can_precede(stmt, nests, context_); };
    size_t at = next_;
    while (at < sequence_.size() && std::ranges::all_of(sequence_[at].code, moves)) ++at;
    return at;
  }

  // Scratch that only the placements from `first` up to the next one use.
  VarSet temporaries_since(size_t first) const {
    VarSet temporaries;
    for (const Stmt& stmt : placed_.code) {
      if (const auto* it = stmt.as<Allocate>()) temporaries.emplace(it->array.name, it->array);
    }
    for (size_t at = 0; at < sequence_.size() && !temporaries.empty(); ++at) {
      if (at >= first && at < next_ && is_one_nest(sequence_[at].schedule)) continue;
      for (const auto& [name, var] : used_vars(sequence_[at].code)) temporaries.erase(name);
    }
    return temporaries;
  }

  // Takes the allocations of the temporaries that `nest` does without out of the code so far.
  Block take_allocations(const VarSet& temporaries, const Nest& nest) {
    Block taken;
    std::erase_if(placed_.code, [&](const Stmt& stmt) {
      const auto* it = stmt.as<Allocate>();
      if (!it || !temporaries.contains(it->array.name)) return false;
      if (used_vars(nest.body).contains(it->array.name)) return false;
      taken.push_back(stmt);
      return true;
    });
    return taken;
  }

  Placement place_fused(Fusion fusion, const Parts& parts, const VarSet& temporaries) {
    Placement placement;
    for (const Placement& part : parts) placement.add(part);
    const Block region = region_of(parts);
    const Block separate =
        asks_nothing_new(fusion.guard, parts, context_) ? in_order(region) : placement.code;

    // The guard has judged the body with its loads and stores as they were written.
    context_.names = fusion.names;
    Nest& nest = fusion.schedule.nests.front();
    nest.body = forward_stores(nest.body, temporaries, context_.names);
    const Block otherwise = concat({take_allocations(temporaries, nest), separate});
    placement.code =
        behind_guard(fusion.guard, kernels_of(region, fusion.schedule, fusion.guard), otherwise);
    placement.messages.push_back({Severity::Remark, region.front().location(),
                                  fmt::format("{} nests are fused into one", parts.size())});
    return placement;
  }

  const Parts& sequence_;
  ScheduleContext& context_;
  size_t next_ = 0;
  Placement placed_;
};

}  // namespace

Placement fuse_nests(const std::vector<Placement>& sequence, ScheduleContext& context) {
  return Fuser(sequence, context).run();
}

}  // namespace heddle
