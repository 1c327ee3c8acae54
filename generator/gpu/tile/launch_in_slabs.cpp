#include "generator/gpu/tile/launch_in_slabs.h"

#include <span>

#include "generator/gpu/tile/builders.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int64_t most_blocks = 65535;  // Along y or z.

Expr thread_along(int axis, const Type& type) {
  return cast(type, grid_query(GridValue::BlockIndex, axis)) *
             grid_query(GridValue::BlockSize, axis) +
         grid_query(GridValue::ThreadIndex, axis);
}

// Declares the counters of loops that share one index, and returns their trips together.
Expr unfold(Expr index, std::span<const ForLoop> loops, Block& body) {
  Expr trips = constant(index_type, 1);
  for (size_t at = loops.size(); at-- > 0;) {
    const Expr count = trip_count(loops[at]);
    body.push_back(declare(loops[at].counter, loops[at].begin + (at == 0 ? index : index % count)));
    index = index / count;
    trips = trips * count;
  }
  return simplify(trips);
}

}  // namespace

Block launch_in_slabs(const Nest& nest, KernelSite& site) {
  const ForLoop& x = nest.loops.back();
  const ForLoop& y = nest.loops.end()[-2];
  const Var block = site.names.fresh("block", record_named("dim3"));
  const Var grid = site.names.fresh("grid", block.type);
  const Var y_slab = site.names.fresh("y_slab", index_type);
  const Expr height = cast(index_type, field(unsigned_type, block, "y")) * most_blocks;
  Nest slabs{{{y_slab, y.begin, y.end, {}, Binding::Serial, height}}};
  std::vector<Expr> extents = {block, trip_count(x), y.end - Expr(y_slab)};
  Block body = {declare(x.counter, x.begin + thread_along(0, index_type)),
                declare(y.counter, y_slab + thread_along(1, unsigned_type))};
  if (nest.loops.size() > 2) {
    const Var z_slab = site.names.fresh("z_slab", index_type);
    const Expr planes = unfold(z_slab + grid_query(GridValue::BlockIndex, 2),
                               std::span(nest.loops).first(nest.loops.size() - 2), body);
    slabs.loops.insert(slabs.loops.begin(), {z_slab,
                                             constant(index_type, 0),
                                             planes,
                                             {},
                                             Binding::Serial,
                                             constant(index_type, most_blocks)});
    extents.push_back(planes - Expr(z_slab));
  }
  const Expr is_outside = binary(BinaryOp::Or, binary(BinaryOp::GreaterEqual, x.counter, x.end),
                                 binary(BinaryOp::GreaterEqual, y.counter, y.end));
  body.push_back(make(IfThenElse{is_outside, {make(Exit{ExitKind::Return})}}));
  append(body, nest.body);

  site.kernel.block = block;
  site.kernel.grid = grid;
  slabs.body = {declare(grid, call(grid.type, "heddle::grid_for", extents)), site.with_body(body)};
  const Expr shape =
      call(block.type, "heddle::block_for", {int_constant(site.kernel.threads), trip_count(x)});
  return {declare(block, shape), slabs.to_block().front()};
}

}  // namespace heddle
