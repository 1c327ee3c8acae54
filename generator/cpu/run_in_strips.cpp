#include "generator/cpu/run_in_strips.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/target/thresholds/cpu.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

int strip_width(const Nest& nest) {
  int bytes = 0;
  for (const auto& [name, var] : varying_vars(nest.loops.back().counter, nest.body))
    bytes += var.type.element_bytes();
  return std::max(
      thresholds::cpu::narrowest_strip,
      static_cast<int>(std::bit_floor<unsigned>(2 * thresholds::cpu::strip_bytes / bytes)));
}

// The innermost loop. Nothing if a long loop or a local array would have to stay inside a strip's.
std::optional<Stmt> in_strips(const Nest& nest, Names& names) {
  const Tile strip(nest.loops.back(), named_extent("strip", strip_width(nest)), names);
  const auto for_each = [&](const Block& it) { return strip.inside(it, Binding::Parallel); };
  const auto inside =
      jammed(nest.body,
             {strip.loop.counter, strip.extent, strip.offset(), "strip", holds_long_loop, for_each},
             names);
  return inside ? std::optional(strip.for_each_tile(*inside)) : std::nullopt;
}

// What it costs a vector loop over `counter` to make the access. `unknown` may move it anywhere.
int cost_along(const Access& access, const Var& counter, VarSet unknown) {
  unknown.erase(counter.name);
  const auto stride =
      uses_any(access.subscript, unknown) ? std::nullopt : access.index.stride(counter);
  if (!stride || std::abs(*stride) > thresholds::widest_close_stride) return 4;
  return std::abs(*stride) > 1 ? 1 : 0;
}

// How much cheaper the accesses in the block's innermost long loops are along `counter`.
int saving_along(const Var& counter, const VarSet& varying, const Block& block) {
  int saving = 0;
  visit_stmts(block, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || is_short_loop(stmt) || holds_long_loop(loop->body)) return;
    VarSet moving = varying_vars(loop->counter, loop->body);
    for (const Access& access : accesses_in(loop->body))
      saving += cost_along(access, loop->counter, moving) - cost_along(access, counter, varying);
  });
  return saving;
}

Block strip_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Vectors) return site.unchanged();
  Nest& nest = site.nest;
  const std::string counter = stem_of(nest.loops.back().counter.name);
  nest.body = {in_strips(nest, site.names).value()};
  nest.loops.pop_back();
  site.remark("loop '" + counter + "' runs innermost, in strips");
  site.kernel.summary = "Loop " + counter + " runs innermost, a strip at a time.";
  return {site.with_body(nest.to_block())};
}

}  // namespace

bool is_better_in_strips(const Nest& nest) {
  const ForLoop& innermost = nest.loops.back();
  if (!holds_long_loop(nest.body) ||
      evaluate(trip_count(innermost)).value_or(thresholds::cpu::least_strip_trips) <
          thresholds::cpu::least_strip_trips) {
    return false;
  }
  Names names(Function{.body = nest.to_block()});
  return in_strips(nest, names) &&
         saving_along(innermost.counter, varying_vars(innermost.counter, nest.body), nest.body) >=
             0;
}

Program run_in_strips(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, strip_in_kernel);
}

}  // namespace heddle
