#include "generator/parallelize/place_data_rows.h"

#include <algorithm>

#include "generator/analysis/data_rows.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/count_loops.h"
#include "generator/normalize/privatize.h"
#include "generator/normalize/widen_subscripts.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/place_region.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The arrays from which the conditions of loops load.
VarSet steering_arrays(const Block& block) {
  VarSet arrays;
  for (const While& loop : stmts_in<While>(block))
    arrays.merge(pointers_among(used_vars(loop.condition)));
  return arrays;
}

// Nothing unless it has fewer While loops where arrays do not overlap.
std::optional<Block> counted_if_apart(const Stmt& loop, ScheduleContext& context) {
  if (steering_arrays({loop}).empty()) return {};
  Program program{.host = {.body = {loop}}};
  for (const auto& [name, var] : free_vars({loop})) {
    const auto known = std::ranges::find(context.parameters, var, &Parameter::var);
    program.host.parameters.push_back(known != context.parameters.end() ? *known : Parameter{var});
  }
  PassContext apart = context.pass;
  apart.assume_no_overlap = true;
  for (const PassFunction pass : {count_loops, privatize, widen_subscripts})
    program = pass(std::move(program), apart);
  const Block& body = program.host.body;
  if (body.size() != 1 || !body.front().as<ForLoop>() ||
      stmts_in<While>(body).size() == stmts_in<While>({loop}).size())
    return {};
  return context.names.renewed(body);
}

bool shares_out(const ParallelNests& schedule, const ForLoop& loop) {
  return !schedule.nests.empty() && std::ranges::all_of(schedule.nests, [&](const Nest& nest) {
    return std::ranges::count(nest.loops, loop.counter, &ForLoop::counter) > 0;
  });
}

// All threads that store to the flag store the same value.
Block testing_rows(const ParallelProof& proof, const Var& flag, const SourceLocation& location,
                   Names& names) {
  Nest nest = nest_of(proof.region);
  nest.body = {make(IfThenElse{unary(UnaryOp::Not, proof.row_test),
                               {make(Store{flag, {index_constant(0)}, constant(int_type, 1)})}})};
  nest = nest_of(names.renewed(nest.to_block()));
  return either(all_of(proof.assumptions),
                {if_it_has_work(nest, {.label = "test_rows"}, location)}, {}, BranchRole::HasWork);
}

Placement behind_row_tests(Placement placement, const Stmt& loop, const ParallelNests& schedule,
                           ScheduleContext& context) {
  const Var flag = context.names.fresh("rows_overlap", pointer_to(Scalar::I32));
  Block code = cleared_flag(flag, context.pass.target);
  code.insert(code.begin(), make(Comment{"Each row must end before the next one starts."}));
  for (const ParallelProof& proof : schedule.proofs) {
    if (proof.row_test) append(code, testing_rows(proof, flag, loop.location(), context.names));
  }
  const Expr are_apart =
      binary(BinaryOp::Equal, load(flag, {index_constant(0)}), constant(int_type, 0));
  code.push_back(make(IfThenElse{are_apart, placement.code, in_order({loop}), BranchRole::Guard}));
  placement.code = code;
  placement.messages.push_back(
      {Severity::Remark, loop.location(), "a kernel tests that its rows do not overlap"});
  return placement;
}

}  // namespace

std::optional<Placement> place_data_rows(const Stmt& loop, ScheduleContext& context) {
  ScheduleContext trial = context;
  const auto counted = counted_if_apart(loop, trial);
  const Block region = counted.value_or(Block{loop});
  if (!has_data_rows(region)) return {};
  const ForLoop& outer = *region.front().as<ForLoop>();
  ParallelNests schedule = schedule_region(region, trial);
  if (!shares_out(schedule, outer)) {
    const ParallelNests tested = find_nests_of_tested_rows(region);
    if (shares_out(tested, outer)) schedule = tested;
  }
  const bool has_tests =
      std::ranges::any_of(schedule.proofs, [](const ParallelProof& it) { return !!it.row_test; });
  if (schedule.nests.empty() || (!counted && !has_tests)) return {};

  schedule.steering = steering_arrays({loop});
  const LaunchGuard guard = guard_for(region, schedule, trial);
  context.names = trial.names;
  Placement placement = place_guarded({loop}, schedule, guard);
  // Fusion would start again from the nest as written.
  placement.region.clear();
  placement.schedule = {};
  return has_tests ? behind_row_tests(placement, loop, schedule, context) : placement;
}

}  // namespace heddle
