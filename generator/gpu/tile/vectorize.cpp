#include "generator/gpu/tile/vectorize.h"

#include <fmt/core.h>

#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/vector_sections.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/unfold.h"
#include "generator/target/thresholds/elements.h"
#include "ir/intrinsics.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Head and remainder each have fewer cells than two vectors.
constexpr int edge_vectors = 4;

struct StagedStores {
  Block before, after;  // Around the sections.
  VectorSections::Detours detours;
};

// Threads store their vectors in the stream's tile, and the block copies that out in order.
StagedStores stage_stores(const VectorSections& sections, const Var& thread, KernelSite& site) {
  const Stage stage(site, "local");
  if (stage.streams().empty()) return {};
  StagedStores staged{
      stage.declarations(),
      {comment("Store the block's vectors, with neighbouring threads side by side.")}};
  const VectorPlan& plan = sections.plan();
  for (size_t at = 0; at < plan.streams.size(); ++at) {
    const Stream& it = plan.streams[at];
    if (it.route != Route::Shared) continue;
    const int cells = it.cells(plan.lanes);
    const Window window{site.names.fresh("cell", index_type), site.names.fresh("offset", int_type),
                        (thread - Expr(stage.thread())) * cells, count_of(it.layout.offsets),
                        sections.vectors() * cells};
    const Expr piece = call(vector_of(it.tile.type.scalar, it.width), Intrinsic::Load,
                            {address(it.tile, {window.local})}, {int_constant(it.width)});
    const Expr to = address(it.array, {sections.first_cell(it) + Expr(window.counter)});
    const Stmt store = make(Evaluate{call(void_type, Intrinsic::StoreShifted, {to, piece})});
    staged.detours[at] = address(it.tile, {stage.thread() * cells});
    append(staged.after, stage.for_points(it.layout, {{it.at, window}}, {store}));
  }
  return staged;
}

// A row that lies outside the interior has no vectors.
Nest vector_part(const BorderedNest& parts) {
  Nest nest = parts.interior;
  ForLoop& row = nest.loops.back();
  row.end = simplify(select(parts.holds(nest.loops.size() - 1), row.end, row.begin));
  return nest;
}

// What the vectors leave of a row may be all of it, so the row's threads take turns.
Block border_of(const BorderedNest& parts, const VectorSections& sections, const Var& thread,
                const Expr& threads, Names& names) {
  const ForLoop& row = parts.whole.loops.back();
  const Var single = names.fresh("single", index_type);
  const Expr skipped = sections.vectors() * sections.plan().lanes;
  const Expr vectors_begin = parts.interior.loops.back().begin + sections.head();
  Block body = {
      declare(row.counter, select(less(single, vectors_begin), single, single + skipped))};
  append(body, parts.whole.body);
  const ForLoop turns{single, row.begin + thread, row.end - skipped,
                      body,   Binding::Serial,    threads};
  return {comment("Border: single elements, around the interior's aligned vectors."),
          make(IfThenElse{less(thread, threads), {make(turns)}})};
}

// Asks the cache for what a later thread will load.
Block prefetches(const VectorSections& sections, const Var& thread) {
  const Expr later = thread + named_constant("prefetch_lead", thresholds::prefetch_lead);
  Block code;
  for (const Stream& it : sections.plan().streams) {
    if (!it.is_prefetched) continue;
    const Expr cell =
        sections.first_cell(it) + later * (int64_t{it.stride} * sections.plan().lanes);
    code.push_back(
        make(Evaluate{call(void_type, Intrinsic::Prefetch, {address(it.array, {cell})})}));
  }
  return code.empty() ? code : Block{make(IfThenElse{less(later, sections.vectors()), code})};
}

// Threads take the vectors of all rows in turn.
Block in_aligned_rows(const VectorSections& sections, const Var& thread, KernelSite& site) {
  const int lanes = sections.plan().lanes;
  const Var vector = site.names.fresh("vector", index_type);
  std::vector<ForLoop> loops = site.nest.loops;
  loops.back() = {vector, constant(index_type, 0), trip_count(loops.back()) / lanes};
  std::vector<Expr> counts = trip_counts(loops);
  const Expr threads = product_of(counts);
  for (Expr& count : counts) count = cast(unsigned_type, count);
  Block body = unfold(cast(unsigned_type, thread), loops, counts);
  append(body, sections.vector(vector));
  site.kernel.summary = fmt::format("{} elements a thread, of rows that are whole vectors.", lanes);
  site.remark(sections.remark());
  const Block guarded = {make(IfThenElse{less(thread, threads), body})};
  return {site.with_body(
      {make(ForLoop{thread, constant(index_type, 0), threads, guarded, Binding::ThreadsX})})};
}

Block vectorize_kernel(KernelSite& site) {
  Nest nest = site.nest;
  if (nest.loops.empty() || !site.kernel.plan) return site.unchanged();
  VectorPlan vectors = vectors_in(*site.kernel.plan, nest.loops.back().counter);
  if (vectors.streams.empty()) return site.unchanged();
  const Var thread = site.names.fresh("thread", index_type);
  const BorderedNest parts = BorderedNest::of(nest, *site.kernel.plan);
  const VectorSections sections(vector_part(parts), std::move(vectors), site.names);
  if (sections.plan().anchor().is_aligned) return in_aligned_rows(sections, thread, site);
  const int lanes = sections.plan().lanes;
  const std::string anchor = sections.anchor_name();
  const StagedStores staged = stage_stores(sections, thread, site);
  const Expr threads = maximum(trip_count(nest.loops.back()) / lanes,
                               constant(index_type, int64_t{edge_vectors} * lanes));
  nest.body = staged.before;
  nest.body.push_back(sections.split());
  append(nest.body, prefetches(sections, thread));
  if (parts.has_border()) {
    append(nest.body, border_of(parts, sections, thread, threads, site.names));
  } else {
    append(nest.body,
           {comment("Head and remainder: single elements, around the aligned vectors of " + anchor +
                    "."),
            make(IfThenElse{less(thread, sections.edges()), sections.edge(thread)})});
  }
  append(nest.body, {comment("Body: whole vectors."),
                     make(IfThenElse{less(thread, sections.vectors()),
                                     sections.vector(thread, staged.detours)})});
  append(nest.body, staged.after);
  nest.loops.back() = {thread, constant(index_type, 0), threads, {}, Binding::ThreadsX};
  site.kernel.summary = fmt::format(
      "{} element{} a thread. Stores are aligned to {}{}.", lanes, lanes == 1 ? "" : "s", anchor,
      sections.plan().streams.size() > 1 ? "; other data may start anywhere" : "");
  site.remark(sections.remark());
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program vectorize(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, vectorize_kernel);
}

}  // namespace heddle
