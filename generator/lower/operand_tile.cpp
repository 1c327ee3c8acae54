#include "generator/lower/operand_tile.h"

#include "generator/lower/builders.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Stmt copy_cell(const Var& tile, const std::vector<Expr>& at, const Var& from, const Expr& offset,
               const Target& target) {
  const int least_bytes = target.least_async_copy_bytes;
  if (least_bytes == 0 || tile.type.element_bytes() < least_bytes) {
    return make(Store{tile, at, load(from, {offset})});
  }
  return make(AsyncCopy{address(tile, at), address(from, {offset})});
}

}  // namespace

Expr BlockRange::clamped(const Expr& offset) const { return minimum(first + offset, loop.end - 1); }

OperandTile make_operand_tile(const Dot& dot, const DotOperand& operand, const BlockRange& range,
                              const Expr& depth, const Var& thread, KernelSite& site) {
  const Load& cell = *operand.cell.as<Load>();
  const Var tile = site.names.derived(cell.array, "tile", array_of(cell.array.type.scalar, 2));
  const Var from = site.names.derived(cell.array, "from", pointer_to(cell.array.type.scalar, true));
  const Var pass = site.names.fresh("pass", int_type);
  const Polynomial stride = *Polynomial(cell.subscripts.front()).slope(dot.counter);
  const auto subscript = [&](const Expr& across, const Expr& step) {
    return substitute(cell.subscripts.front(), {{range.loop.counter.name, range.clamped(across)},
                                                {dot.counter.name, dot.begin + step}});
  };
  // A pointer that walks costs two instructions a copy; working each address out anew costs five.
  const auto advance = [&](const Expr& steps) {
    return make(Assign{from, address(from, {(stride * Polynomial(steps)).to_expr()})});
  };
  const Target& target = site.context.target;
  OperandTile result{tile, make(Allocate{tile, {depth, range.extent}, Memory::Shared})};

  if (stride == 1 || stride == -1) {
    // Each thread keeps to one step of the sum, in several rows.
    const int64_t rows_at_once = site.kernel.threads / *constant_value(depth);
    const Expr passes = range.extent / rows_at_once;
    const Expr row = pass * rows_at_once + thread / depth;
    const Var offsets = site.names.derived(cell.array, "offsets", array_of(Scalar::I64, 1));
    result.setup = {
        declare(from, cell.array), make(Allocate{offsets, {passes}}),
        unrolled(pass, passes, {make(Store{offsets, {pass}, subscript(row, thread % depth)})})};
    result.copy = {
        unrolled(pass, passes,
                 {copy_cell(tile, {thread % depth, row}, from, load(offsets, {pass}), target)}),
        advance(depth)};
    return result;
  }

  // Each thread keeps to one row, at several steps of the sum.
  const int64_t steps_at_once = site.kernel.threads / *constant_value(range.extent);
  const Expr row = steps_at_once == 1 ? Expr(thread) : thread % range.extent;
  const Expr step = steps_at_once == 1 ? int_constant(0) : thread / range.extent;
  result.setup = {declare(from, address(cell.array, {subscript(row, step)}))};
  result.copy = {unrolled(
      pass, depth / steps_at_once,
      {copy_cell(tile, {pass * steps_at_once + step, row}, from, constant(index_type, 0), target),
       advance(int_constant(steps_at_once))})};
  return result;
}

}  // namespace heddle
