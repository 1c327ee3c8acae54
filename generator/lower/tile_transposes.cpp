#include "generator/lower/tile_transposes.h"

#include <fmt/core.h>

#include "generator/analysis/tile_plan.h"
#include "generator/lower/builders.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// One side of the tile.
struct TiledLoop {
  ForLoop loop;
  Expr extent;
  ForLoop blocks;
  Var local;

  TiledLoop(const ForLoop& parallel, int size, Names& names)
      : loop(parallel),
        extent(named_constant("tile_" + stem_of(parallel.counter.name), size)),
        blocks(on_blocks(parallel, extent, names)),
        local(names.derived(parallel.counter, "local", int_type)) {}
};

// Runs `body` once for each point of the tile, with neighbouring threads along `fast`.
Stmt sweep(const TiledLoop& fast, const TiledLoop& slow, const Var& thread, const Block& body,
           KernelSite& site) {
  const int64_t rows_at_once = site.kernel.threads / *constant_value(fast.extent);
  const Var pass = site.names.fresh("pass", int_type);
  const Expr inside =
      all_of({less(slow.loop.counter, slow.loop.end), less(fast.loop.counter, fast.loop.end)});
  return unrolled(pass, slow.extent / rows_at_once,
                  {declare(slow.local, pass * rows_at_once + thread / fast.extent),
                   declare(fast.local, thread % fast.extent),
                   declare(slow.loop.counter, slow.blocks.counter + Expr(slow.local)),
                   declare(fast.loop.counter, fast.blocks.counter + Expr(fast.local)),
                   make(IfThenElse{inside, body})});
}

Block tile_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Transpose) return site.unchanged();
  Nest nest = site.nest;
  const TilePlan plan = plan_tiles(nest, site.context.target);
  const TiledLoop stored(nest.loops.back(), plan.along_stores, site.names);
  const TiledLoop loaded(nest.loops[plan.load_loop], plan.along_loads, site.names);

  Block body;
  Block fill;
  Block compute = nest.body;
  for (const Expr& cell : plan.loads) {
    const Var tile =
        site.names.derived(cell.as<Load>()->array, "tile", array_of(cell.type().scalar, 2));
    body.push_back(make(Allocate{tile, {stored.extent, loaded.extent}, Memory::Shared}));
    fill.push_back(make(Store{tile, {stored.local, loaded.local}, cell}));
    compute = rewrite_exprs(compute, [&](const Expr& expr) {
      return expr == cell ? load(tile, {stored.local, loaded.local}) : expr;
    });
  }
  const Var thread = declare_thread(body, site.names);
  const std::string along_loads = stem_of(loaded.loop.counter.name);
  const std::string along_stores = stem_of(stored.loop.counter.name);
  append(body, {comment("Fill the tile, with neighbouring threads along " + along_loads + "."),
                sweep(loaded, stored, thread, fill, site), make(Barrier{}),
                comment("Run the body, with neighbouring threads along " + along_stores + "."),
                sweep(stored, loaded, thread, compute, site)});

  // The innermost loop stays so: blocks that run together then write neighbouring memory.
  for (ForLoop& loop : nest.loops) loop = on_blocks(loop, int_constant(1), site.names);
  nest.loops.back() = stored.blocks;
  nest.loops[plan.load_loop] = loaded.blocks;
  nest.body = body;
  site.kernel.summary = fmt::format(
      "A {} x {} tile a block, turned in shared memory so that loads and stores both coalesce.",
      plan.along_stores, plan.along_loads);
  site.remark(fmt::format("loads along '{}' pass through a shared tile", along_loads));
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program tile_transposes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, tile_kernel);
}

}  // namespace heddle
