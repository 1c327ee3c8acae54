#include "generator/gpu/plan/sums/plan_uneven_rows.h"

#include <algorithm>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/teams/team_plan.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/free_ties.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "generator/target/thresholds/sums.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// The loops around a scatter are sweeps too. They are rows again unless bins would cover it.
Nest with_scatters_in_rows(Nest nest, const Target& target) {
  const Range bins{0, thresholds::bin_bytes_a_bank * target.shared_banks / target.bank_bytes};
  const auto has_bins = [&](const auto& entry) { return bins.contains(entry.second.reach); };
  if (!nest.loops.empty() || !reductions_out_of(nest.body).empty() ||
      std::ranges::any_of(scatters_in(nest.body), has_bins)) {
    return nest;
  }
  const Domain launcher(nest.body);
  while (const ForLoop* sweep = nest.body.size() == 1 ? as_sweep(nest.body.front()) : nullptr) {
    if (!holds_sweep(sweep->body) || !launcher.is_parameter(sweep->begin + sweep->end)) break;
    nest.loops.push_back({sweep->counter, sweep->begin, sweep->end, {}, Binding::Parallel});
    nest.body = Block(sweep->body);
  }
  return nest;
}

Block plan_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Sweeps || site.kernel.block) return site.unchanged();
  const Target& target = site.context.target;
  Nest& nest = site.nest = with_scatters_in_rows(site.nest, target);
  if (nest.loops.empty() || !nest.is_rectangular() || holds_scan(nest.body) ||
      exits_early(nest.body) || main_sweep(nest).length ||
      !measure_row(site, {"'length", index_type})) {
    return site.unchanged();
  }
  const Block cell = main_sweep(nest).loops.back().body;
  const int batch = writes_memory(cell) ? 1 : thresholds::uneven_batch;
  const bool is_rationed = batch > 1 && node_count(cell) <= thresholds::rationed_cell_nodes;
  nest.body = with_free_ties(*with_plain_reductions(
      with_range_checks(nest.body, site.kernel.in_place, site.names), site.names));

  const Var list = site.names.fresh("long_rows", pointer_to(Scalar::U64));
  const Expr rows = maximum(iteration_count(nest), index_constant(0));
  Block code = {make(Allocate{list, {rows + 1}, Memory::Scratch}),
                make(Evaluate{call(void_type, Intrinsic::Clear, {list, index_constant(1)})})};
  const auto on = [&](const Team& team) {
    TeamKernel it(site, nest, team);
    it.plan.layout.then(&Layout::registers, static_cast<int>(nest.loops.size()),
                        named_constant("batch", batch));
    it.plan.uneven.long_rows = list;
    if (is_rationed)
      it.kernel.resident_blocks =
          resident_blocks_at(thresholds::uneven_registers, team.most_threads, target);
    return it;
  };

  const Expr lanes = constant(int_type, target.warp_lanes);
  const Expr share = minimum(tiles_in(rows * lanes, card_threads()), lanes);
  const Expr warp_rows =
      chosen_by_launcher("warp_rows", maximum(share, index_constant(1)), code, site.names);
  const Var block = site.names.fresh("block", records::dim3);
  const Expr warps = named_constant("warps", thresholds::uneven_warps_a_block);
  code.push_back(make(Declare{block, call(block.type, Intrinsic::Dim3, {lanes, warps})}));
  TeamKernel dealt = on({block, thresholds::uneven_warps_a_block * target.warp_lanes});
  dealt.plan.uneven.warp_rows = warp_rows;
  dealt.plan.uneven.longest = named_constant("longest_row", thresholds::longest_warp_row);
  dealt.plan.uneven.lane_cells = named_constant(
      "lane_cells", thresholds::uneven_lane_cells * batch / thresholds::uneven_batch);
  code.push_back(
      dealt.named({}, "A warp takes several rows, and gives each lanes for its length.", site));

  const Expr threads = named_constant("threads", thresholds::long_row_threads);
  code.push_back(
      on({threads, thresholds::long_row_threads, true, threads})
          .named("long_rows", "A block for each row that is too long for a warp.", site));
  site.remark("rows get threads by their length");
  return code;
}

}  // namespace

std::optional<Block> measure_row(const KernelSite& site, const Var& length) {
  const Var note{"'note", pointer_to(index_type.scalar)};
  const auto is_note = [&](const Stmt& it) {
    return it.as<Store>() && it.as<Store>()->array == note;
  };
  Block body = site.nest.body;
  while (!body.empty() && !holds_sweep({body.back()})) body.pop_back();
  VarSet unknown = changing_arrays(body, site.kernel.in_place);
  const Block noted = rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    if (stmt.as<Evaluate>() || stmt.as<Comment>()) return {};
    const ForLoop* sweep = as_sweep(stmt);
    if (!sweep || stored_arrays(sweep->body).contains(note.name)) return {stmt};
    unknown.merge(changed_locals({stmt}));
    return {make(Store{note, {index_constant(0)}, cast(index_type, trip_count(*sweep))})};
  });
  const Block slice = slice_for(in_sequence(noted), is_note);
  if (intersect(used_vars(slice), unknown) || contains_stmt<While>(slice)) return {};
  return rewrite_stmts(slice, [&](const Stmt& stmt) -> Block {
    return {is_note(stmt) ? make(Assign{length, maximum(length, stmt.as<Store>()->value)}) : stmt};
  });
}

Program plan_uneven_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, plan_kernel);
}

}  // namespace heddle
