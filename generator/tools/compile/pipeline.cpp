#include "generator/tools/compile/pipeline.h"

#include <array>

#include "generator/cpu/cpu_passes.h"
#include "generator/gpu/finish/merge_variants.h"
#include "generator/gpu/finish/prepare_divisors.h"
#include "generator/gpu/finish/restrict_pointers.h"
#include "generator/gpu/finish/separate_strides.h"
#include "generator/gpu/finish/settle_constants.h"
#include "generator/gpu/finish/share_values.h"
#include "generator/gpu/lower/assign_axes.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/lower/gate_kernels.h"
#include "generator/gpu/lower/keep_float_steps.h"
#include "generator/gpu/lower/measure_reach.h"
#include "generator/gpu/lower/move_local_arrays.h"
#include "generator/gpu/lower/slice_grids.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/choose_tiles.h"
#include "generator/gpu/plan/plan_bins.h"
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/plan/plan_walks.h"
#include "generator/gpu/plan/records/plan_records.h"
#include "generator/gpu/plan/sums/plan_row_groups.h"
#include "generator/gpu/plan/sums/plan_uneven_rows.h"
#include "generator/gpu/plan/teams/choose_teams.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/gpu/plan/teams/join_serial_kernels.h"
#include "generator/gpu/plan/windows/version_windows.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/reduce/sums/deal_rows.h"
#include "generator/gpu/reduce/sums/jam_rows.h"
#include "generator/gpu/resident/keep_resident.h"
#include "generator/gpu/tile/bin_scatters.h"
#include "generator/gpu/tile/coalesce_async_copies.h"
#include "generator/gpu/tile/load_ahead.h"
#include "generator/gpu/tile/pad_shared.h"
#include "generator/gpu/tile/pipeline_copies.h"
#include "generator/gpu/tile/place_barriers.h"
#include "generator/gpu/tile/stage_recurrences.h"
#include "generator/gpu/tile/stage_tiles.h"
#include "generator/gpu/tile/tile_registers.h"
#include "generator/gpu/tile/unroll_dots.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/gpu/tile/windows/stage_halos.h"
#include "generator/normalize/carry_leaders.h"
#include "generator/normalize/count_loops.h"
#include "generator/normalize/fold_tables.h"
#include "generator/normalize/lower_checks.h"
#include "generator/normalize/privatize.h"
#include "generator/normalize/resolve_pointers.h"
#include "generator/normalize/restore/restore_loops.h"
#include "generator/normalize/select_values.h"
#include "generator/normalize/split_arrays.h"
#include "generator/normalize/widen_subscripts.h"
#include "generator/parallelize/dots/check_pooled_sums.h"
#include "generator/parallelize/dots/find_dots.h"
#include "generator/parallelize/expect_sizes.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "generator/parallelize/nests/place_tables.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "generator/parallelize/nests/simplify_program.h"
#include "generator/parallelize/prune_variants.h"
#include "generator/parallelize/reductions/postpone_huge_terms.h"
#include "generator/parallelize/reductions/store_terms.h"
#include "generator/parallelize/report_failures.h"
#include "generator/parallelize/try_unit_strides.h"
#include "generator/tools/compile/row_tables.h"
#include "ir/checks.h"
#include "ir/internal_error.h"
#include "ir/scratch.h"
#include "ir/verify.h"

namespace heddle {
namespace {

// However the loops were spelled, these bring them to one normal form.
constexpr auto normalizing_passes = std::to_array<Pass>({
    // Pointers go first, so that a loop that walks one has an offset to count.
    {"resolve-pointers", resolve_pointers},
    {"count-loops", count_loops},
    {"split-arrays", split_arrays},
    {"privatize", privatize},
    {"select-values", select_values},
    {"widen-subscripts", widen_subscripts},
    {"fold-tables", fold_tables},
    {"restore-loops", restore_loops},
    {"carry-leaders", carry_leaders},
    // Until here a check skips nothing, so that running counters have their closed forms.
    {"lower-checks", lower_checks},
});

ir::Program expect_sizes_on_gpu(ir::Program program, const PassContext& context) {
  return expect_sizes_with(std::move(program), context, [](KernelSite& site) {
    return plan_plainly(site, "For sizes that are not expected: one iteration a thread.");
  });
}

constexpr auto gpu_passes = std::to_array<Pass>({
    {"check-settings", check_settings},
    // Only this pass asks about dependences. Later ones rely on loops being marked parallel.
    {"form-kernels", form_kernels},
    {"report-failures", report_failures},
    // It needs the loops in the C's order.
    {"postpone-huge-terms", postpone_huge_terms},
    // A dot's accumulator must be a variable by the time that dots are sought.
    {"promote-accumulators", promote_accumulators},
    // Merging and dots both look at the innermost loops, so the order is settled first.
    {"map-threads", map_threads},
    {"merge-loops", merge_loops},
    // It takes nests that are still plain, and lowers its own kernels.
    {"keep-resident", keep_resident},
    // That pass needs each guard as one branch, and this one needs plain nests.
    {"measure-reach", measure_reach},
    // Both of those need each guard to lead straight to its kernels.
    {"plan-fallbacks", plan_fallbacks},
    {"expect-sizes", expect_sizes_on_gpu},
    {"store-terms", store_terms},
    {"try-unit-strides", try_unit_strides},
    // Loops within a small record are too short for dots and teams.
    {"plan-records", plan_records},
    {"find-dots", find_dots},
    // The lengths of loops bear on every plan.
    {"version-windows", version_windows},
    // What is no dot may have inner loops for a team. These settle their kernels' launches.
    {"plan-row-groups", plan_row_groups},
    {"find-sweeps", find_sweeps},
    {"join-serial-kernels", join_serial_kernels},
    {"plan-uneven-rows", plan_uneven_rows},
    {"choose-teams", choose_teams},
    {"choose-tiles", choose_tiles},
    {"check-pooled-sums", check_pooled_sums},
    {"plan-nests", plan_nests},
    {"plan-walks", plan_walks},
    {"plan-bins", plan_bins},
    // The rest obey each kernel's plan. These four leave the fills of shared tiles to the fifth.
    {"stage-tiles", stage_tiles},
    {"stage-halos", stage_halos},
    {"stage-recurrences", stage_recurrences},
    {"unroll-dots", unroll_dots},
    {"coalesce-async-copies", coalesce_async_copies},
    {"deal-rows", deal_rows},
    {"jam-rows", jam_rows},
    {"lower-teams", lower_teams},
    {"vectorize", vectorize},
    {"tile-registers", tile_registers},
    {"load-ahead", load_ahead},
    {"bin-scatters", bin_scatters},
    // The address model follows no routine, so padding comes first.
    {"pad-shared", pad_shared},
    {"pipeline-copies", pipeline_copies},
    {"assign-axes", assign_axes},
    {"bind-grid", bind_grid},
    // The loops that are left are those that threads run.
    {"place-barriers", place_barriers},
    {"slice-grids", slice_grids},
    {"move-local-arrays", move_local_arrays},
    {"gate-kernels", gate_kernels},
    {"keep-float-steps", keep_float_steps},
    {"prune-variants", prune_variants},
    // A kernel's parameters are the variables that it still uses after simplifying.
    {"simplify-program", simplify_program},
    {"prepare-divisors", prepare_divisors},
    {"share-values", share_values},
    {"outline-kernels", outline_with_pointers_restricted},
    {"separate-strides", separate_strides},
    {"place-tables", place_tables},
    {"merge-variants", merge_variants},
    // Only now is it known which constants are the same in all of a kernel's variants.
    {"settle-constants", settle_constants},
});

void verify_after(std::string_view pass, const ir::Program& program) {
  try {
    ir::verify(program);
  } catch (const ir::InternalError& error) {
    throw ir::InternalError("after " + std::string(pass) + ": " + error.what());
  }
}

}  // namespace

std::vector<Pass> passes_for(Platform platform) {
  std::vector<Pass> passes(normalizing_passes.begin(), normalizing_passes.end());
  const std::span<const Pass> own = platform == Platform::Cpu ? cpu_passes() : gpu_passes;
  passes.insert(passes.end(), own.begin(), own.end());
  return passes;
}

std::optional<Compiled> compile(ir::Function function, const PassContext& context,
                                const PassObserver& after_each) {
  const bool had_errors = context.diagnostics.has_errors();
  const ir::Block scratch = ir::pass_scratch_in(function);
  Compiled compiled{.lowered = {std::move(function)}};
  verify_after("the front end", compiled.lowered);
  auto rows = RowTables::modelling(compiled.lowered.host, scratch, normalizing_passes);
  for (const Pass& pass : passes_for(context.target.platform)) {
    PassContext own = context;
    own.pass = pass.name;
    compiled.lowered = rows && pass.run == form_kernels
                           ? rows->form_kernels(std::move(compiled.lowered), own)
                           : pass.run(std::move(compiled.lowered), own);
    if (!had_errors && context.diagnostics.has_errors()) return std::nullopt;
    if (after_each) after_each(pass.name, compiled.lowered);
    verify_after(pass.name, compiled.lowered);
    if (pass.name == normalizing_passes.back().name) compiled.normal = compiled.lowered;
    if (pass.run == plan_bins) compiled.planned = compiled.lowered.host.body;
  }
  if (rows) rows->finish(compiled);
  for (ir::Program* it : {&compiled.normal, &compiled.lowered})
    ir::allocate_scratch_again(it->host, scratch);
  compiled.normal.host.body = ir::without_failures(compiled.normal.host.body);
  return compiled;
}

}  // namespace heddle
