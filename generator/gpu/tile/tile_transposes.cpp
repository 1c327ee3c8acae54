#include "generator/gpu/tile/tile_transposes.h"

#include <fmt/core.h>

#include "generator/analysis/index_math.h"
#include "generator/gpu/plan/tile_plan.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// One side of the tile.
struct TiledLoop {
  ForLoop loop;
  Expr side;  // A heddle::Side, where the launcher chooses the extent.
  Expr extent;
  Var blocks, first, local, count;

  TiledLoop(const ForLoop& parallel, Names& names)
      : loop(parallel),
        blocks(names.derived(loop.counter, "blocks", unsigned_type)),
        first(names.derived(loop.counter, "first", index_type)),
        local(names.derived(loop.counter, "local", int_type)),
        count(names.derived(loop.counter, "count", int_type)) {}

  std::string name() const { return stem_of(loop.counter.name); }
  Expr is_inside() const { return side ? less(local, count) : less(loop.counter, loop.end); }
  Expr block_count() const {
    const auto fixed = evaluate(extent);
    return tiles_in(trip_count(loop), fixed ? int_constant(*fixed) : extent);
  }
};

// Builds one kernel, with a fixed tile or with one that the launcher shapes.
class Tiler {
 public:
  Tiler(const TilePlan& plan, KernelSite& site)
      : plan_(plan),
        site_(site),
        names_(site.names),
        stored_(site.nest.loops.back(), names_),
        loaded_(site.nest.loops[plan.load_loop], names_),
        thread_(names_.fresh("thread", int_type)),
        pass_(names_.fresh("pass", int_type)) {}

  Block fixed() {
    stored_.extent = named_constant("tile_" + stored_.name(), plan_.along_stores);
    loaded_.extent = named_constant("tile_" + loaded_.name(), plan_.along_loads);
    site_.kernel.summary = fmt::format(
        "A {} x {} tile a block, turned in shared memory so that loads and stores both coalesce.",
        plan_.along_stores, plan_.along_loads);
    return launched({stored_.extent, loaded_.extent}, {stored_.local, loaded_.local});
  }

  Block narrow() {
    const Var width = names_.fresh("narrow", index_type);
    const Expr trips = trip_count(stored_.loop);
    Block launcher = {declare(width, minimum(trips, trip_count(loaded_.loop))),
                      shape(stored_, width, binary(BinaryOp::Equal, trips, width)),
                      shape(loaded_, width, binary(BinaryOp::NotEqual, trips, width))};
    const auto offset = [](const TiledLoop& it) {
      return it.local * field(int_type, it.side, "pitch");
    };
    site_.kernel.summary =
        "A tile a block, as narrow as the shorter loop, turned in shared memory.";
    append(launcher,
           launched({int_constant(area() + area() / 8)}, {offset(stored_) + offset(loaded_)}));
    return launcher;
  }

 private:
  int area() const { return plan_.along_stores * plan_.along_loads; }
  Expr passes() const { return named_constant("passes", area() / site_.kernel.threads); }

  Stmt shape(TiledLoop& loop, const Var& width, const Expr& is_narrow) {
    const Var side = names_.derived(loop.loop.counter, "side", record_named("heddle::Side"));
    loop.side = side;
    loop.extent = field(int_type, side, "cells");
    return declare(side,
                   call(side.type, "heddle::side_for", {int_constant(area()), width, is_narrow}));
  }

  // Runs `body` once for each point of the tile, with neighbouring threads along `fast`.
  Stmt sweep(const TiledLoop& fast, const TiledLoop& slow, const Block& body) const {
    Block step;
    if (fast.side) {
      const Expr point = pass_ * site_.kernel.threads + Expr(thread_);
      step = {declare(slow.local, call(int_type, "heddle::quotient", {point, fast.side})),
              declare(fast.local, point - slow.local * fast.extent)};
    } else {
      const int64_t rows_at_once = site_.kernel.threads / *constant_value(fast.extent);
      step = {declare(slow.local, pass_ * rows_at_once + thread_ / fast.extent),
              declare(fast.local, thread_ % fast.extent)};
    }
    append(step, {declare(slow.loop.counter, slow.first + Expr(slow.local)),
                  declare(fast.loop.counter, fast.first + Expr(fast.local)),
                  make(IfThenElse{all_of({slow.is_inside(), fast.is_inside()}), body})});
    return unrolled(pass_, passes(), step);
  }

  // Blocks run along the loop with fewer tiles first, so that the lines which two tiles share are
  // still cached when the second comes.
  Block corner(const Expr& tile) {
    const Var number = names_.fresh("tile", unsigned_type);
    const Var first = names_.derived(stored_.loop.counter, "leads", bool_type);
    const auto start = [&](const TiledLoop& it, const Expr& position) {
      return declare(it.first, it.loop.begin + cast(index_type, position) * it.extent);
    };
    Block block = {
        declare(number, tile),
        declare(first, binary(BinaryOp::LessEqual, stored_.blocks, loaded_.blocks)),
        start(stored_, select(first, number % Expr(stored_.blocks), number / Expr(loaded_.blocks))),
        start(loaded_,
              select(first, number / Expr(stored_.blocks), number % Expr(loaded_.blocks)))};
    for (const TiledLoop* it : {&stored_, &loaded_}) {
      if (!it->side) continue;
      block.push_back(declare(it->count, minimum(it->extent, it->loop.end - Expr(it->first))));
    }
    return block;
  }

  // Where the index arithmetic is long, the compiler would wait for each plain load in turn.
  Stmt copy(const Expr& cell, const Var& tile, const std::vector<Expr>& place) const {
    return stored_.side ? copy_to_tile(tile, place, cell, site_.context.target)
                        : make(Store{tile, place, cell});
  }

  Block turn(const std::vector<Expr>& extents, const std::vector<Expr>& place) {
    Block body;
    Block fill;
    Block compute = site_.nest.body;
    for (const Expr& cell : plan_.loads) {
      const Var& array = cell.as<Load>()->array;
      const Scalar scalar = cell.type().scalar;
      const Var tile =
          names_.derived(array, "tile", array_of(scalar, static_cast<int>(place.size())));
      body.push_back(make(Allocate{tile, extents, Memory::Shared}));
      fill.push_back(copy(cell, tile, place));
      compute = rewrite_exprs(compute,
                              [&](const Expr& it) { return it == cell ? load(tile, place) : it; });
    }
    append(body,
           {declare(thread_, grid_query(GridValue::ThreadIndex, 0)),
            comment("Fill the tile, with neighbouring threads along " + loaded_.name() + ".")});
    body.push_back(sweep(loaded_, stored_, fill));
    if (contains_stmt<AsyncCopy>(fill)) {
      append(body, {make(AsyncCommit{}), make(AsyncWait{int_constant(0)})});
    }
    append(body, {make(Barrier{}),
                  comment("Run the body, with neighbouring threads along " + stored_.name() + "."),
                  sweep(stored_, loaded_, compute)});
    return body;
  }

  Block launched(const std::vector<Expr>& extents, const std::vector<Expr>& place) {
    Nest nest{site_.nest.loops};
    nest.loops.pop_back();
    nest.loops.erase(nest.loops.begin() + static_cast<ptrdiff_t>(plan_.load_loop));
    const Var tile = names_.fresh("place", index_type);
    nest.loops.push_back(
        {tile, constant(index_type, 0), cast(index_type, stored_.blocks) * Expr(loaded_.blocks)});
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    nest.body = corner(nest.loops.size() == 1 ? grid_query(GridValue::BlockIndex, 0) : tile);
    append(nest.body, turn(extents, place));
    return {declare(stored_.blocks, stored_.block_count()),
            declare(loaded_.blocks, loaded_.block_count()), site_.with_body(nest.to_block())};
  }

  const TilePlan& plan_;
  KernelSite& site_;
  Names& names_;
  TiledLoop stored_, loaded_;
  Var thread_, pass_;
};

Block tile_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Transpose) return site.unchanged();
  const TilePlan plan = plan_tiles(site.nest, site.context.target, site.context.tuning);
  const ForLoop& loaded = site.nest.loops[plan.load_loop];
  site.remark(
      fmt::format("loads along '{}' pass through a shared tile", stem_of(loaded.counter.name)));

  const auto is_below = [](const ForLoop& loop, int limit) {
    return less(trip_count(loop), constant(index_type, limit));
  };
  const Expr is_narrow =
      simplify(binary(BinaryOp::Or, is_below(site.nest.loops.back(), plan.along_stores),
                      is_below(loaded, plan.along_loads * 3 / 2)));
  if (evaluate(is_narrow) == 1) return Tiler(plan, site).narrow();
  Block fixed = Tiler(plan, site).fixed();
  if (evaluate(is_narrow) == 0) return fixed;
  site.kernel.label = "narrow";
  return {make(IfThenElse{is_narrow, Tiler(plan, site).narrow(), fixed}, site.location)};
}

}  // namespace

Program tile_transposes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, tile_kernel);
}

}  // namespace heddle
