#include "generator/gpu/lower/bind_grid.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "generator/analysis/bounds.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Type dim3_type = record_named("dim3");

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

// Declares the counters of loops that share one index, the innermost changing fastest.
Block unfold(Expr index, const std::vector<ForLoop>& loops, const std::vector<Expr>& counts) {
  Block counters;
  for (size_t at = loops.size(); at-- > 0;) {
    const ForLoop& loop = loops[at];
    const Expr trip = cast(index_type, at == 0 ? index : index % counts[at]);
    counters.push_back(declare(loop.counter, loop.begin + (loop.step ? trip * loop.step : trip)));
    if (at > 0) index = index / counts[at];
  }
  return counters;
}

Expr product_of(const std::vector<Expr>& factors) {
  Expr product = constant(index_type, 1);
  for (const Expr& factor : factors) product = product * factor;
  return simplify(product);
}

Block launched_on(const Expr& shape, const Block& body, KernelSite& site) {
  const Var grid = site.names.fresh("grid", dim3_type);
  site.kernel.grid = grid;
  return {declare(grid, shape), site.with_body(body)};
}

Block bind_blocks(const Nest& nest, KernelSite& site) {
  Block body;
  std::vector<Expr> counts;
  std::vector<Expr> launcher_counts;
  for (const ForLoop& loop : nest.loops) {
    const auto count_in_steps_of = [&](const Expr& step) {
      if (!step) return trip_count(loop);
      return call(index_type, "heddle::tiles_in", {trip_count(loop), step});
    };
    launcher_counts.push_back(
        count_in_steps_of(loop.step ? int_constant(*evaluate(loop.step)) : Expr()));
    const Var count = site.names.fresh(block_count_name(loop), unsigned_type);
    if (!counts.empty()) body.push_back(declare(count, count_in_steps_of(loop.step)));
    counts.emplace_back(count);
  }
  append(body, unfold(grid_query(GridValue::BlockIndex, 0), nest.loops, counts));
  append(body, nest.body);
  site.kernel.block = int_constant(site.kernel.threads);
  const Expr blocks = product_of(launcher_counts);
  if (constant_value(blocks) != 1)
    return launched_on(call(dim3_type, "heddle::grid_of", {blocks}), body, site);
  site.kernel.grid = int_constant(1);
  return {site.with_body(body)};
}

Expr thread_along(int axis, const Type& type) {
  return cast(type, grid_query(GridValue::BlockIndex, axis)) *
             grid_query(GridValue::BlockSize, axis) +
         grid_query(GridValue::ThreadIndex, axis);
}

void stride(ForLoop& loop, const Expr& start, const Expr& step) {
  loop.begin = loop.begin + start;
  loop.step = cast(index_type, step);
  loop.binding = Binding::Serial;
}

Block bind_threads(Nest nest, KernelSite& site) {
  std::vector<Expr> extents;  // Along x, y and z.
  for (size_t at = nest.loops.size(); at-- > 0 && nest.loops[at].binding != Binding::Serial;) {
    extents.push_back(without_traps(most_trips(nest.loops, at, site.kernel.body)->to_expr()));
  }

  const ForLoop x = nest.loops.back();
  nest.loops.pop_back();
  nest.body.insert(nest.body.begin(), declare(x.counter, x.begin + thread_along(0, index_type)));
  if (extents.size() > 1) {
    stride(nest.loops.back(), thread_along(1, unsigned_type),
           grid_query(GridValue::GridSize, 1) * grid_query(GridValue::BlockSize, 1));
  }
  if (extents.size() > 3) {
    const std::vector<ForLoop> sharing(nest.loops.begin(), nest.loops.end() - 1);
    std::vector<Expr> counts;
    std::ranges::transform(sharing, std::back_inserter(counts), trip_count);
    const Var plane = site.names.fresh("plane", index_type);
    Block body = unfold(plane, sharing, counts);
    append(body, Nest{{nest.loops.back()}, nest.body}.to_block());
    nest = {{{plane, constant(index_type, 0), product_of(counts)}}, body};
    extents = {extents[0], extents[1], without_traps(product_of(counts))};
    stride(nest.loops.back(), grid_query(GridValue::BlockIndex, 2),
           grid_query(GridValue::GridSize, 2));
  } else if (extents.size() == 3) {
    stride(nest.loops.end()[-2], grid_query(GridValue::BlockIndex, 2),
           grid_query(GridValue::GridSize, 2));
  }

  const Expr threads = int_constant(site.kernel.threads);
  if (extents.size() == 1) {
    site.kernel.block = threads;
    return launched_on(call(dim3_type, "heddle::grid_for", {threads, extents.front()}),
                       nest.to_block(), site);
  }
  const Var block = site.names.fresh("block", dim3_type);
  site.kernel.block = block;
  Block launcher = {
      declare(block, call(dim3_type, "heddle::block_for", {threads, extents.front()}))};
  extents.insert(extents.begin(), block);
  append(launcher,
         launched_on(call(dim3_type, "heddle::grid_for", extents), nest.to_block(), site));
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
