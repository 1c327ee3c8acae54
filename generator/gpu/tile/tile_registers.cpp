#include "generator/gpu/tile/tile_registers.h"

#include <fmt/core.h>

#include <ranges>

#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// One side of a thread's tile.
struct Side {
  ForLoop loop;
  Expr extent;
  Var tile, first, local;

  Side(const ForLoop& parallel, int64_t size, Names& names)
      : loop(parallel),
        extent(named_constant("tile_" + stem_of(loop.counter.name), size)),
        tile(names.derived(loop.counter, "tile", index_type)),
        first(names.derived(loop.counter, "first", index_type)),
        local(names.derived(loop.counter, "local", int_type)) {}

  ForLoop over_tiles() const {
    const Expr count = tiles_in(trip_count(loop), int_constant(*constant_value(extent)));
    return {tile, constant(index_type, 0), count, {}, Binding::Parallel};
  }
};

Block over_tile(const std::vector<Side>& sides, Block body) {
  for (const Side& side : std::views::reverse(sides)) {
    body.insert(body.begin(), declare(side.loop.counter, side.first + Expr(side.local)));
    body = {unrolled(side.local, side.extent, body)};
  }
  return body;
}

Block cut_tile(const std::vector<Side>& sides, const Block& body) {
  std::vector<Expr> inside;
  inside.reserve(sides.size());
  for (const Side& side : sides) inside.push_back(less(side.loop.counter, side.loop.end));
  return over_tile(sides, {make(IfThenElse{all_of(inside), body})});
}

Block whole_tile(const std::vector<Side>& sides, const Block& body, KernelSite& site) {
  std::vector<Expr> extents;
  std::vector<Expr> place;
  for (const Side& side : sides) {
    extents.push_back(side.extent);
    place.emplace_back(side.local);
  }
  Block section = {comment("Nothing is stored yet, so a cell that rows share is loaded once.")};
  Block compute = body;
  Block stores;
  for (const Stream& cell : site.kernel.plan->streams) {
    const Var registers = site.names.derived(
        cell.array, "regs", array_of(cell.array.type.scalar, static_cast<int>(sides.size())));
    section.push_back(make(Allocate{registers, extents}));
    compute = rewrite_stmts(compute, [&](const Stmt& stmt) -> Block {
      const auto* it = stmt.as<Store>();
      const bool is_cell = it && it->array == cell.array &&
                           Polynomial(it->subscripts.front()) == Polynomial(cell.subscript);
      return {is_cell ? make(Store{registers, place, it->value}, stmt.location()) : stmt};
    });
    stores.push_back(make(Store{cell.array, {cell.subscript}, load(registers, place)}));
  }
  append(section, over_tile(sides, compute));
  append(section, over_tile(sides, stores));
  return section;
}

Block tile_kernel(KernelSite& site) {
  if (!site.kernel.plan || site.kernel.block) return site.unchanged();
  const Plan& plan = *site.kernel.plan;
  Nest nest{site.nest.loops};
  std::vector<Side> sides;
  Substitution first;
  Substitution past;
  std::string shape;
  for (size_t at = 0; at + 1 < nest.loops.size(); ++at) {
    const int64_t size =
        *evaluate(count_along(plan.layout.registers, plan.axis_of(nest.loops[at].counter)));
    if (size == 1) continue;
    const Side& side = sides.emplace_back(nest.loops[at], size, site.names);
    nest.loops[at] = side.over_tiles();
    nest.body.push_back(declare(side.first, side.loop.begin + side.tile * side.extent));
    first[side.loop.counter.name] = side.first;
    past[side.loop.counter.name] = side.first + side.extent;
    shape += fmt::format("{}{} along {}", shape.empty() ? "" : " by ", size,
                         stem_of(side.loop.counter.name));
  }
  if (sides.empty()) return site.unchanged();
  const BorderedNest parts = BorderedNest::of(site.nest, plan);
  nest.body.push_back(make(IfThenElse{parts.holds(nest.loops.size(), first, past),
                                      whole_tile(sides, parts.interior.body, site),
                                      cut_tile(sides, parts.whole.body)}));
  site.kernel.summary = fmt::format("A thread computes {}, with neighbouring threads along {}.",
                                    shape, stem_of(nest.loops.back().counter.name));
  site.remark("a thread reuses loads over " + shape);
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program tile_registers(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, tile_kernel);
}

}  // namespace heddle
