#include "generator/parallelize/place_untiled.h"

#include "generator/normalize/restore/restore_loops.h"
#include "generator/parallelize/place_region.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

std::optional<std::vector<ParallelProof>> proofs_for(const Block& plain,
                                                     const Restoration& restoration) {
  std::vector<ParallelProof> proofs;
  bool holds = true;
  visit_stmts(plain, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (!holds || !loop || !restoration.parallel.contains(loop->counter.name)) return;
    LoopVerdict verdict = judge_loop(plain, stmt);
    holds = verdict.is_parallel();
    proofs.push_back({plain, stmt, std::move(verdict.assumptions)});
  });
  return holds ? std::optional(proofs) : std::nullopt;
}

}  // namespace

std::optional<Placement> place_untiled(const Stmt& loop, ScheduleContext& context) {
  ScheduleContext trial = context;
  Restoration restoration{trial.names, context.pass.strict_fp, true};
  const auto plain = restored_nest(loop, restoration);
  const auto proofs = plain ? proofs_for(*plain, restoration) : std::nullopt;
  if (!proofs || !Domain({loop}).is_parameter(all_of(restoration.assumptions))) return {};

  ParallelNests schedule = schedule_region(*plain, trial);
  if (schedule.nests.empty() || !schedule.promises.empty()) return {};
  for (ParallelProof& proof : schedule.proofs) proof.is_promised = false;
  append(schedule.proofs, *proofs);
  std::vector<Expr>& assumptions = schedule.proofs.front().assumptions;
  assumptions.insert(assumptions.begin(), restoration.assumptions.begin(),
                     restoration.assumptions.end());
  schedule.is_sliced |= restoration.needs_apart;
  const LaunchGuard guard = guard_for(*plain, schedule, trial);

  context.names = trial.names;
  Placement placement = place_guarded({loop}, schedule, guard);
  placement.has_pooled_sums = restoration.regroups_floats();
  // Fusion would start again from the nest as written.
  placement.region.clear();
  placement.schedule = {};
  placement.messages.push_back({Severity::Remark, loop.location(), restored_remark});
  return placement;
}

}  // namespace heddle
