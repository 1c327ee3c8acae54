#include "generator/gpu/lower/bind_grid.h"

#include <algorithm>
#include <span>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Takes loops off the top of the kernel, down to the last one that is bound to the grid.
Nest grid_loops_of(const Block& body) {
  const auto has_grid_loop = [](const Block& block) {
    bool found = false;
    visit_stmts(block, [&](const Stmt& stmt) {
      found |= stmt.as<ForLoop>() && stmt.as<ForLoop>()->binding >= Binding::Blocks;
    });
    return found;
  };
  Nest nest{.body = body};
  while (has_grid_loop(nest.body)) {
    nest.loops.push_back(*nest.body.front().as<ForLoop>());
    nest.body = std::exchange(nest.loops.back().body, {});
  }
  return nest;
}

Block launched_on(const Expr& shape, const Block& body, KernelSite& site) {
  const Var grid = site.names.fresh("grid", records::dim3);
  site.kernel.grid = grid;
  return {declare(grid, shape), site.with_body(body)};
}

Block bind_blocks(const Nest& nest, KernelSite& site) {
  Block body;
  std::vector<Expr> counts;
  std::vector<Expr> launcher_counts;
  for (const ForLoop& loop : nest.loops) {
    launcher_counts.push_back(loop.step ? tiles_in(trip_count(loop), loop.step) : trip_count(loop));
    const Var count = site.names.fresh(block_count_name(loop), unsigned_type);
    if (!counts.empty()) body.push_back(declare(count, launcher_counts.back()));
    counts.emplace_back(count);
  }
  append(body, unfold(grid_query(GridValue::BlockIndex, 0), nest.loops, counts));
  append(body, nest.body);
  site.kernel.block = named_constant("threads", site.kernel.threads);
  const Expr blocks = product_of(launcher_counts);
  if (constant_value(blocks) != 1)
    return launched_on(call(records::dim3, Intrinsic::GridOf, {blocks}), body, site);
  site.kernel.grid = int_constant(1);
  return {site.with_body(body)};
}

Expr thread_along(int axis, const Type& type) {
  return cast(type, grid_query(GridValue::BlockIndex, axis)) *
             grid_query(GridValue::BlockSize, axis) +
         grid_query(GridValue::ThreadIndex, axis);
}

ForLoop striding(ForLoop loop, const Expr& start, const Expr& step) {
  loop.begin = loop.begin + start;
  loop.step = cast(index_type, step);
  loop.binding = Binding::Serial;
  return loop;
}

Block bind_threads(const Nest& nest, KernelSite& site) {
  const std::span<const ForLoop> loops = nest.loops;
  const auto most_trips_of = [&](size_t at) {
    return without_traps(most_trips(nest.loops, at, site.kernel.body)->to_expr());
  };
  const Expr threads = named_constant("threads", site.kernel.threads);
  const Expr width = most_trips_of(loops.size() - 1);
  const ForLoop& x = loops.back();
  Block body = {declare(x.counter, x.begin + thread_along(0, index_type))};
  append(body, nest.body);
  if (loops.size() == 1) {
    site.kernel.block = threads;
    return launched_on(call(records::dim3, Intrinsic::GridFor, {threads, width}), body, site);
  }

  const Var block = site.names.fresh("block", records::dim3);
  site.kernel.block = block;
  const size_t serial = std::ranges::count(loops, Binding::Serial, &ForLoop::binding);
  const ForLoop& y = loops[loops.size() - 2];
  const std::span<const ForLoop> z = loops.subspan(serial, loops.size() - 2 - serial);
  std::vector<Expr> extents = {block, width, most_trips_of(loops.size() - 2)};
  if (!z.empty()) {
    extents.push_back(z.size() == 1 ? most_trips_of(serial)
                                    : without_traps(product_of(trip_counts(z))));
  }
  const Expr row = thread_along(1, unsigned_type);
  const Expr plane = grid_query(GridValue::BlockIndex, 2);
  const Expr rows = grid_query(GridValue::GridSize, 1) * grid_query(GridValue::BlockSize, 1);
  Nest outer{{loops.begin(), loops.end() - 2}, Nest{{striding(y, row, rows)}, body}.to_block()};
  if (z.size() > 1) {
    const Var flat = site.names.fresh("plane", index_type);
    const Block counters = unfold(flat, z);
    outer.body.insert(outer.body.begin(), counters.begin(), counters.end());
    outer.loops = {{flat, constant(index_type, 0), product_of(trip_counts(z))}};
  }
  if (!z.empty())
    outer.loops.back() = striding(outer.loops.back(), plane, grid_query(GridValue::GridSize, 2));
  Block launcher = {declare(block, call(records::dim3, Intrinsic::BlockFor, {threads, width}))};
  append(launcher,
         launched_on(call(records::dim3, Intrinsic::GridFor, extents), outer.to_block(), site));
  return launcher;
}

Block bind_kernel(KernelSite& site) {
  if (site.kernel.grid) return site.unchanged();
  const Nest nest = grid_loops_of(site.kernel.body);
  if (nest.loops.empty()) {
    site.kernel.grid = site.kernel.block = int_constant(1);
    return site.unchanged();
  }
  return nest.loops.back().binding == Binding::Blocks ? bind_blocks(nest, site)
                                                      : bind_threads(nest, site);
}

}  // namespace

Program bind_grid(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, bind_kernel);
}

}  // namespace heddle
