#include "generator/gpu/lower/slice_grids.h"

#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Block slice(KernelSite& site) {
  const Expr grid = site.kernel.grid;
  const Plan* plan = site.kernel.plan.get();
  const bool is_small = site.kernel.is_cooperative || site.kernel.root == RootOperation::Reach ||
                        (plan && plan->uneven.exist() && !plan->uneven.warp_rows);
  if (evaluate(grid) || is_small) return site.unchanged();
  const Var first = site.names.fresh("first_block", index_type);
  const Var blocks = site.names.fresh("slice_blocks", index_type);
  const Var number = site.names.fresh("block_number", unsigned_type);
  Block body = rewrite_exprs(site.kernel.body, [&](const Expr& expr) {
    if (expr == grid_query(GridValue::GridSize, 0))
      throw InternalError("a kernel that strides along x cannot be launched in slices");
    return expr == grid_query(GridValue::BlockIndex, 0) ? Expr(number) : expr;
  });
  body.insert(body.begin(),
              declare(number, cast(unsigned_type, first) + grid_query(GridValue::BlockIndex, 0)));
  const Expr most_threads = constant(index_type, site.context.target.grid_threads);
  site.kernel.grid = call(grid.type(), Intrinsic::SliceOf, {grid, first, blocks});
  return {declare(blocks, call(index_type, Intrinsic::SliceBlocks,
                               {grid, site.kernel.block, most_threads})),
          make(ForLoop{first,
                       constant(index_type, 0),
                       cast(index_type, field(grid, "x")),
                       {site.with_body(body)},
                       Binding::Serial,
                       blocks})};
}

}  // namespace

Program slice_grids(Program program, const PassContext& context) {
  if (context.target.grid_threads == 0) return program;
  return rewrite_kernels(std::move(program), context, slice);
}

}  // namespace heddle
