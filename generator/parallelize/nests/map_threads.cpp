#include "generator/parallelize/nests/map_threads.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/parallelize/nests/flatten_loops.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Traffic {
  int64_t forward = 0, backward = 0;
};

Traffic traffic_along(const Nest& nest, const Var& counter) {
  Traffic traffic;
  for (const Access& access : accesses_in(nest.to_block())) {
    const bool is_repeated = access.domain.counters().size() > nest.loops.size();
    const int64_t weight = access.array.type.element_bytes() *
                           (access.is_write ? thresholds::store_weight : 1) *
                           (is_repeated ? thresholds::inner_access_weight : 1);
    // A row that data picks is still walked cell by cell.
    if (access.index.slope(counter) == 1) traffic.forward += weight;
    if (motion_along(access, counter) == Motion::Reversed) traffic.backward += weight;
  }
  for (const Address& cell : exprs_in<Address>(nest.body)) {
    if (cell.array.type.is_pointer() && Polynomial(cell.subscripts.front()).slope(counter) == 1)
      traffic.forward += cell.array.type.element_bytes() * thresholds::store_weight;
  }
  return traffic;
}

bool bounds_others(const Nest& nest, size_t at) {
  return std::ranges::any_of(nest.loops, [&](const ForLoop& loop) {
    return uses(loop.begin + loop.end, nest.loops[at].counter);
  });
}

bool is_short(const ForLoop& loop, const Target& target) {
  const auto trips = evaluate(trip_count(loop));
  return trips && *trips * 4 <= target.warp_lanes;
}

// Whether a short loop fills the gaps that the innermost leaves in some array.
bool walks_fields(const Nest& nest, size_t at, const Target& target) {
  if (!is_short(nest.loops[at], target) || bounds_others(nest, at)) return false;
  return std::ranges::any_of(accesses_in(nest.to_block()), [&](const Access& access) {
    return stride_along(access, nest.loops[at].counter) == 1 &&
           stride_along(access, nest.loops.back().counter) > 1;
  });
}

// Whether the innermost loop is short, and walks the fields of records that are scattered. Threads
// that share a record then share a sector, and atomics cost by the sector.
bool scatters_records(const Nest& nest, const Target& target) {
  if (nest.loops.size() < 2 || !nest.is_rectangular() || !is_short(nest.loops.back(), target) ||
      evaluate(trip_count(nest.loops.back())) < 2 || contains_stmt<Reduce>(nest.body))
    return false;
  const std::vector<Address> cells = exprs_in<Address>(nest.body);
  return !cells.empty() && std::ranges::all_of(cells, [&](const Address& it) {
    return Polynomial(it.subscripts.front()).slope(nest.loops.back().counter) == 1;
  });
}

void flatten_innermost_pair(Nest& nest, Names& names) {
  const FlatLoop flat({nest.loops.end() - 2, nest.loops.end()}, false, names);
  nest.loops.pop_back();
  nest.loops.back() = flat.loop();
  nest.body = flat.rewritten(nest.body);
}

void move_innermost_into_thread(Nest& nest) {
  ForLoop inner = nest.loops.back();
  nest.loops.pop_back();
  inner.binding = Binding::Unrolled;
  nest.body = Nest{{inner}, nest.body}.to_block();
}

void reverse_innermost(Nest& nest) {
  const ForLoop& loop = nest.loops.back();
  const Expr mirrored = loop.begin + loop.end - 1 - loop.counter;
  nest.body = rewrite_exprs(substitute(nest.body, {{loop.counter.name, mirrored}}), collect_terms);
}

Block map_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty() || ranking_counter(nest.body)) return site.unchanged();
  if (scatters_records(nest, site.context.target)) {
    site.remark("neighbouring threads share a record that is scattered");
    flatten_innermost_pair(nest, site.names);
    return {site.with_body(nest.to_block())};
  }

  size_t best = nest.loops.size() - 1;
  Traffic most = traffic_along(nest, nest.loops[best].counter);
  for (size_t at = best; at-- > 0;) {
    const Traffic traffic = traffic_along(nest, nest.loops[at].counter);
    if (traffic.forward + traffic.backward <= most.forward + most.backward) continue;
    if (bounds_others(nest, at)) continue;
    best = at;
    most = traffic;
  }
  nest.move_innermost(best);
  if (most.backward > most.forward) reverse_innermost(nest);

  // Rows that run on into one another are better served by merging the loops.
  while (nest.loops.size() > 1 && is_short(nest.loops.back(), site.context.target) &&
         !runs_on_from_row_to_row(nest)) {
    move_innermost_into_thread(nest);
  }
  for (size_t at = nest.loops.size() - 1; at-- > 0;) {
    if (!walks_fields(nest, at, site.context.target)) continue;
    nest.move_innermost(at);
    move_innermost_into_thread(nest);
  }
  site.remark("neighbouring threads share loop '" + stem_of(nest.loops.back().counter.name) + "'");
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program map_threads(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, map_in_kernel);
}

}  // namespace heddle
