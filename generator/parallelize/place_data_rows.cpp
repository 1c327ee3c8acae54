#include "generator/parallelize/place_data_rows.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/data_rows.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/parallelize/guards/confine_rows.h"
#include "generator/parallelize/guards/stale_loads.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/parallelize/restate/restatement.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Nothing unless it has fewer While loops where arrays do not overlap.
std::optional<Block> counted_if_apart(const Stmt& loop, ScheduleContext& context) {
  if (steering_arrays({loop}).empty()) return {};
  const Block body = normalized({loop}, context, true);
  if (body.size() != 1 || !body.front().as<ForLoop>() ||
      stmts_in<While>(body).size() == stmts_in<While>({loop}).size())
    return {};
  return body;
}

bool shares_out(const ParallelNests& schedule, const Var& counter) {
  return !schedule.nests.empty() && std::ranges::all_of(schedule.nests, [&](const Nest& nest) {
    return std::ranges::count(nest.loops, counter, &ForLoop::counter) > 0;
  });
}

// The tests run before the guard, and so before anything shows that arrays are apart.
bool may_follow_stale_cells(const Block& tests, const Block& region,
                            const ScheduleContext& context) {
  for (const auto& [name, input] : pointers_among(used_vars(tests))) {
    for (const auto& [other, output] : pointers_among(stored_arrays(region))) {
      if (may_alias(input, output) && !are_known_apart(input, output, context) &&
          steers(input, tests))
        return true;
    }
  }
  return false;
}

// A schedule, and the launches that raise the flag where it does not hold.
struct TestedSchedule {
  ParallelNests schedule;
  Block tests;
  bool is_own = true;  // Scheduling the region as it stands would not give it.
};

class RowScheduler {
 public:
  RowScheduler(const Block& region, const Var& flag, ScheduleContext& context)
      : region_(region), flag_(flag), context_(context) {}

  TestedSchedule run() const {
    const ParallelNests proved = schedule_region(region_, context_);
    if (!shares_out(proved, outer_)) {
      for (const auto way :
           {&RowScheduler::padded, &RowScheduler::in_order_of_rows, &RowScheduler::confined}) {
        if (auto it = (this->*way)()) return *it;
      }
    }
    return {proved, {}, false};
  }

 private:
  // All threads that raise the flag store the same value, so it takes no atomic.
  Stmt launch_of(const Nest& test) const {
    const Block code = rewrite_stmts(test.to_block(), [&](const Stmt& it) -> Block {
      return {it.as<Evaluate>() ? make(Store{flag_, {index_constant(0)}, constant(int_type, 1)})
                                : it};
    });
    return if_it_has_work(nest_of(context_.names.renewed(code)), {.label = "test_rows"},
                          region_.front().location());
  }

  // Nothing unless all its loops can be parallel.
  std::optional<TestedSchedule> tested_by(const Block& test, ParallelNests schedule) const {
    schedule.steering = pointers_among(used_vars(test));
    TestedSchedule it{std::move(schedule)};
    for (const Stmt& stmt : test) {
      const ParallelNests found = find_parallel_nests({stmt});
      if (found.nests.empty()) return {};
      for (const Nest& nest : found.nests) it.tests.push_back(launch_of(nest));
    }
    return it;
  }

  std::optional<TestedSchedule> padded() const {
    const auto rows = with_rows_padded(region_.front(), note_);
    if (!rows) return {};
    const ParallelNests schedule = find_parallel_nests(rows->code);
    if (!shares_out(schedule, outer_) || !shares_out(schedule, rows->counter)) return {};
    return tested_by(rows->test, schedule);
  }

  std::optional<TestedSchedule> confined() const {
    const auto rows = with_rows_confined(region_.front(), note_);
    if (!rows) return {};
    ParallelNests schedule = find_nests_by_model(region_, rows->clamped);
    if (!shares_out(schedule, outer_)) return {};
    append(schedule.proofs.front().assumptions, rows->assumptions);
    for (const Nest& nest : std::exchange(schedule.nests, {})) add_with_atomics(nest, schedule);
    return tested_by(rows->test, schedule);
  }

  // Rows may be few, so threads also share a loop that scatters within one.
  void add_with_atomics(const Nest& nest, ParallelNests& schedule) const {
    ParallelNests parts;
    for (const Block& part : independent_parts(nest.body)) {
      const Block serial =
          with_binding(Nest{nest.loops, part}.to_block(), Binding::Parallel, Binding::Serial);
      const auto reduced =
          contains_stmt<ForLoop>(part)
              ? find_reductions(serial.front(), context_.pass.strict_fp, context_.names)
              : std::nullopt;
      ParallelNests found = reduced ? find_parallel_nests({reduced->loop}) : ParallelNests();
      if (found.nests.empty()) {
        parts.nests.push_back({nest.loops, part});
        continue;
      }
      found.scattered_floats = reduced->scattered_floats;
      parts.add(found);
    }
    schedule.is_sliced |= !parts.proofs.empty();
    schedule.add(parts.proofs.empty() ? ParallelNests{{nest}} : parts);
  }

  std::optional<TestedSchedule> in_order_of_rows() const {
    TestedSchedule it{find_nests_of_tested_rows(region_)};
    if (!shares_out(it.schedule, outer_)) return {};
    for (const ParallelProof& proof : it.schedule.proofs) {
      if (!proof.row_test) continue;
      Nest nest = nest_of(proof.region);
      nest.body = {make(IfThenElse{unary(UnaryOp::Not, proof.row_test), {note_}})};
      append(it.tests,
             either(all_of(proof.assumptions), {launch_of(nest)}, {}, BranchRole::HasWork));
    }
    return it;
  }

  const Block& region_;
  const Var outer_ = region_.front().as<ForLoop>()->counter;
  const Var flag_;
  const Stmt note_ = atomic_add(address(flag_, {index_constant(0)}), constant(int_type, 1));
  ScheduleContext& context_;
};

}  // namespace

std::optional<Placement> place_data_rows(const Stmt& loop, ScheduleContext& context) {
  ScheduleContext trial = context;
  const auto counted = counted_if_apart(loop, trial);
  const Block region = counted.value_or(Block{loop});
  if (!has_data_rows(region) && scattered_arrays(region).empty()) return {};
  const Var flag = trial.names.fresh("rows_overlap", pointer_to(Scalar::I32));
  auto [schedule, tests, is_own] = RowScheduler(region, flag, trial).run();
  if (schedule.nests.empty() || (!counted && !is_own) ||
      may_follow_stale_cells(tests, region, trial))
    return {};

  schedule.steering.merge(steering_arrays({loop}));
  const LaunchGuard guard = guard_for(region, schedule, trial);
  context.names = trial.names;
  Placement placement = place_guarded({loop}, schedule, guard);
  // Fusion would start again from the nest as written.
  placement.region.clear();
  placement.schedule = {};
  if (tests.empty()) return placement;

  const Expr are_apart =
      binary(BinaryOp::Equal, load(flag, {index_constant(0)}), constant(int_type, 0));
  placement.code =
      concat({{make(Comment{"Each row must end before the next one starts."})},
              cleared_flag(flag, context.pass.target),
              tests,
              {make(IfThenElse{are_apart, placement.code, in_order({loop}), BranchRole::Guard})}});
  placement.messages.push_back(
      {Severity::Remark, loop.location(), "a kernel tests that its rows do not overlap"});
  return placement;
}

}  // namespace heddle
