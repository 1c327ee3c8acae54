#include "generator/gpu/resident/keep_resident.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/resident/step_code.h"
#include "generator/gpu/resident/step_loop.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/guards/launch_guard.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/steps.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"

namespace heddle {
namespace {

using namespace ir;

VarSet scratch_in(const Block& block) {
  VarSet scratch;
  for (const Allocate& it : stmts_in<Allocate>(block)) {
    if (it.memory == Memory::Scratch) scratch.emplace(it.array.name, it.array);
  }
  return scratch;
}

// Whether a pointer variable may hold one of the arrays.
bool is_pointed_at(const VarSet& arrays, const Block& launcher) {
  const auto points_at_one = [&](const Stmt& stmt) {
    const auto it = as_definition(stmt);
    return it && it->value.type().is_pointer() && uses_any(it->value, arrays);
  };
  return count_stmts(launcher, points_at_one) > 0;
}

class Keeper {
 public:
  Keeper(const Function& launcher, const PassContext& context)
      : context_{context, inputs_of(launcher), Names(launcher), scratch_in(launcher.body)} {
    for (const Allocate& it : stmts_in<Allocate>(launcher.body)) {
      if (it.memory == Memory::Scratch && evaluate(it.extents.front()) == 1)
        cells_.emplace(it.array.name, it.array);
    }
  }

  Block keep_in(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      if (stmt.as<Kernel>() || !contains_stmt<Kernel>({stmt})) {
        code.push_back(stmt);
      } else if (is_guard(stmt)) {
        IfThenElse guard = *stmt.as<IfThenElse>();
        guard.then_body = keep_in(guard.then_body);
        code.push_back(make(guard, stmt.location()));
      } else if (const auto kept = stmt.as<ForLoop>() ? keep(stmt) : std::nullopt) {
        append(code, *kept);
      } else {
        code.push_back(map_bodies(stmt, [&](const Block& body) { return keep_in(body); }));
      }
    }
    return code;
  }

 private:
  std::optional<Block> keep(const Stmt& loop) {
    if (evaluate(trip_count(*loop.as<ForLoop>())).value_or(INT64_MAX) <= thresholds::most_few_steps)
      return {};
    Diagnostics& diagnostics = context_.pass.diagnostics;
    Names names = context_.names;
    const StepLoop steps(loop, cells_, context_.pass, names);
    if (!steps.refusal().empty()) {
      diagnostics.decline(loop.location(), "no resident kernel: " + steps.refusal());
      return {};
    }
    context_.names = names;
    diagnostics.remark(loop.location(), "where its steps are small, this loop runs in one kernel");

    const std::optional<LaunchGuard> apart = arrays_apart(steps.on_device());
    const Rehearsal rehearsal = steps.rehearsal(apart, context_.names);
    Block choice = {loop};
    if (target_.has_grid_barrier)
      choice = on_group(Residents::Grid, steps, rehearsal, apart.has_value(), choice);
    return concat(
        {rehearsal.code, on_group(Residents::Block, steps, rehearsal, apart.has_value(), choice)});
  }

  // The test that no written array overlaps another in any two steps, if there is one.
  std::optional<LaunchGuard> arrays_apart(const DeviceSteps& steps) {
    const Block region = in_sequence(steps.code);
    if (!pointers_among(declared_vars(region)).empty()) return {};
    context_.scratch.merge(scratch_in(steps.allocations));
    LaunchGuard guard = guard_for(region, {.is_sliced = true}, context_);
    if (guard.asks_allocations) return {};
    return guard;
  }

  Block on_group(Residents residents, const StepLoop& steps, const Rehearsal& rehearsal,
                 bool are_apart, const Block& otherwise) {
    const bool is_grid = residents == Residents::Grid;
    const StepCode lowered =
        step_code(steps.on_device(), residents, are_apart, target_, context_.names);
    const bool reduces = contains_stmt<Reduce>(steps.on_device().code);
    const int threads =
        reduces && !is_grid ? thresholds::most_reducing_threads : target_.block_threads;
    const Expr blocks = call(int_type, Intrinsic::BlocksTogether, {});
    Kernel kernel{
        .label = is_grid ? "grid_steps" : "block_steps",
        .summary = is_grid ? "All steps in one launch, whose blocks wait for one another."
                           : "All steps in one block.",
        .body = lowered.body,
        .root = RootOperation::Steps,
        .threads = threads,
        .grid = is_grid ? blocks : int_constant(1),
        .block = is_grid ? named_constant("grid_threads", threads)
                         : call(int_type, Intrinsic::ThreadsFor,
                                {rehearsal.launches, named_constant("most_threads", threads)}),
        .is_cooperative = is_grid};

    const Expr most_work =
        is_grid ? card_multiprocessors() *
                      named_constant("most_grid_work",
                                     target_.block_threads * thresholds::most_grid_work)
                : named_constant("most_block_work",
                                 target_.block_threads * thresholds::most_block_work);
    std::vector<Expr> tests = lowered.assumptions;
    if (rehearsal.is_sound) tests.insert(tests.begin(), rehearsal.is_sound);
    tests.push_back(call(bool_type, Intrinsic::AveragesAtMost, {rehearsal.launches, most_work}));
    if (is_grid) tests.push_back(binary(BinaryOp::Greater, blocks, int_constant(0)));

    Block launch = steps.on_device().allocations;
    for (const Var& it : lowered.partials)
      launch.push_back(make(Allocate{it, {blocks}, Memory::Scratch}));
    const SourceLocation& location = steps.location();
    launch.push_back(make(kernel, location));
    append(launch, rehearsal.catching_up);
    return {make(IfThenElse{all_of(tests), launch, otherwise}, location)};
  }

  ScheduleContext context_;
  const Target& target_ = context_.pass.target;
  VarSet cells_;  // Scratch arrays of one cell.
};

}  // namespace

Program keep_resident(Program program, const PassContext& context) {
  Block& launcher = program.host.body;
  if (!is_pointed_at(scratch_in(launcher), launcher))
    launcher = Keeper(program.host, context).keep_in(launcher);
  return program;
}

}  // namespace heddle
