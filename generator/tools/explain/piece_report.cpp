#include "generator/tools/explain/piece_report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "generator/cpu/fill_lanes.h"
#include "generator/cpu/settle_updates.h"
#include "generator/footprint/footprint.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/compile/drop_in_text.h"
#include "generator/tools/explain/forecast.h"
#include "generator/tools/explain/kernel_memory.h"
#include "generator/tools/explain/launches.h"
#include "generator/tools/explain/listing.h"
#include "generator/tools/explain/loop_sightings.h"
#include "generator/tools/explain/loop_verdicts.h"
#include "generator/tools/explain/plan_report.h"

namespace heddle::explain {
namespace {

void keep_stage(PassFunction pass, const ir::Program& program, Stages& stages) {
  if (pass == form_kernels) stages.formed = program.host.body;
  if (pass == promote_accumulators) stages.promoted = program.host.body;
  if (pass == find_sweeps || pass == settle_updates) stages.swept = program.host.body;
  if (pass == fill_lanes) stages.filled = program.host.body;
}

Route route_of(const Piece& piece) {
  if (piece.call_site) return Route::DropIn;
  return piece.needs_name.empty() ? Route::Public : Route::NeedsName;
}

LauncherReport describe_launcher(const Piece& piece, const Compiled& compiled,
                                 const Options& options) {
  const ir::Program& program = compiled.lowered;
  const Listing listing(program, compiled.normal.host, options);
  LauncherReport report{program.host.name + options.suffix, program.host.location, route_of(piece),
                        program.caveats};
  report.listing = listing.lines();
  std::map<std::string, LaunchReport> launches = launches_of(program.host, compiled.normal.host);
  const std::vector<Pass> passes = passes_for(Platform::Cuda);
  const Pass& mapping = *std::ranges::find(passes, &map_threads, &Pass::run);
  const LineOf line_of = [&](const auto& number) { return listing.first_line(number); };
  for (size_t at = 0; at < program.kernels.size(); ++at) {
    const ir::Function& numbered = listing.numbered().kernels[at];
    KernelReport kernel{.name = numbered.name,
                        .summary = numbered.summary,
                        .location = program.kernels[at].location,
                        .launch = std::move(launches[numbered.name]),
                        .threads = std::max(numbered.threads, 1),
                        .first_line = listing.first_line(numbered.location),
                        .last_line = listing.last_line(numbered.location)};
    while (kernel.first_line > 1 && report.listing[kernel.first_line - 2].text.starts_with("//"))
      --kernel.first_line;
    if (numbered.plan) {
      kernel.plan = report_on(*numbered.plan);
      kernel.planner = numbered.plan->name;
      kernel.rivals = numbered.plan->rivals;
    }
    // A plan has the last word on which loop the threads share.
    for (const ir::Remark& it : numbered.remarks) {
      if (!numbered.plan || it.pass != mapping.name) kernel.rewrites.push_back(it);
    }
    if (options.target->platform != Platform::Cpu)
      describe_memory(numbered, line_of, *options.target, kernel);
    report.kernels.push_back(std::move(kernel));
  }
  return report;
}

std::vector<LoopReport> refused_loops(const ir::Function& function, const Diagnostic& reason) {
  std::vector<LoopReport> loops;
  for (const Sighting& it : sightings_in(function.body))
    loops.push_back({.location = it.loop.location(), .notes = as_notes(reason)});
  return loops;
}

void add_fallback(const Fallback& fallback, LoopReport& loop) {
  if (loop.runner >= Runner::OneThread || !fallback.loops.contains(place_of(loop.location))) return;
  if (!fallback.is_certain) {
    for (const std::string& cause : fallback.causes) ir::append_once(loop.one_thread_if, cause);
    return;
  }
  loop = {
      .location = loop.location,
      .counter = loop.counter,
      .verdict = Verdict::Serial,
      .runner = Runner::OneThread,
      .notes = {{loop.location, "its guard fails, since " + llvm::join(fallback.causes, " and ")}}};
}

}  // namespace

PieceReport report_on(const Piece& piece, const Options& options, bool wants_launcher) {
  Stages stages;
  Forecaster forecaster;
  const std::vector<Pass> passes = passes_for(options.target->platform);
  const auto observe = [&](std::string_view name, const ir::Program& program) {
    keep_stage(std::ranges::find(passes, name, &Pass::name)->run, program, stages);
    if (wants_launcher) forecaster.watch(program);
  };
  Diagnostics said;
  const auto compiled =
      compile_selected(*piece.function, piece.tuning, options, /*partial=*/false, said, observe);

  PieceReport report{.messages = said.all(), .is_refused = !compiled};
  std::erase_if(report.messages,
                [](const Diagnostic& it) { return it.severity == Severity::Remark; });
  if (!compiled) {
    report.loops = refused_loops(
        *piece.function, *std::ranges::find(said.all(), Severity::Error, &Diagnostic::severity));
    for (Diagnostic& it : report.messages) it.severity = std::max(it.severity, Severity::Warning);
    return report;
  }
  stages.normal = compiled->normal.host;
  stages.said = said.all();
  report.loops = loop_verdicts(stages, options.strict_fp);
  if (options.target->platform != Platform::Cpu && !footprint_of(compiled->normal.host, said) &&
      !with_sums_in_order(*piece.function, piece.tuning, compiled->normal.host, options))
    report.unknown_hull = said.all().back();
  report.fitness = fitness_of(*compiled, !report.unknown_hull, said.all());
  const auto fallbacks = fallbacks_of(*compiled, options.explain.arguments, *options.target);
  for (LoopReport& loop : report.loops) {
    for (const Fallback& it : fallbacks) add_fallback(it, loop);
    if (!piece.needs_name.empty())
      loop.notes.push_back({{}, piece.needs_name + " needs --drop-in, or a name for its launcher"});
    // A CPU's workgroups have bins of their own instead.
    for (Accumulation& it : loop.accumulations)
      it.is_atomic &= options.target->platform != Platform::Cpu;
  }
  if (!wants_launcher) return report;
  report.launcher = describe_launcher(piece, *compiled, options);
  forecaster.fill_in(*report.launcher, stages.formed, compiled->lowered, options.explain.arguments,
                     *options.target);
  return report;
}

}  // namespace heddle::explain
