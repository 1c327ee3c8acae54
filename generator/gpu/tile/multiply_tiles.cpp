#include "generator/gpu/tile/multiply_tiles.h"

#include <utility>

#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Slots::Slots(const Layout& layout, int along, DotSide side, Names& names)
    : axis(along),
      digits(digits_along(layout.registers, axis)),
      count(named_constant(side == DotSide::Rows ? "own_rows" : "own_columns",
                           *evaluate(count_of(digits)))),
      start(names.fresh(side == DotSide::Rows ? "row" : "column", int_type)),
      slot(names.fresh(side == DotSide::Rows ? "u" : "v", int_type)) {}

Stmt Slots::each(Block body) const { return unrolled(slot, count, std::move(body)); }

TileProduct::TileProduct(Dot dot, const Plan& plan, Names& names)
    : dot_(std::move(dot)),
      plan_(plan),
      names_(names),
      sum_axis_(plan.axis_of(dot_.counter)),
      rows_(plan.layout, sum_axis_ - 2, DotSide::Rows, names),
      columns_(plan.layout, sum_axis_ - 1, DotSide::Columns, names),
      sums_(names.fresh(stem_of(dot_.accumulator.name) + "s",
                        array_of(dot_.accumulator.type.scalar, 2))) {}

Block TileProduct::declarations(const Expr& thread) const {
  const Digits threads = plan_.layout.threads();
  return {declare(rows_.start, coordinate_of(threads, thread, rows_.axis)),
          declare(columns_.start, coordinate_of(threads, thread, columns_.axis)),
          make(Allocate{sums_, {rows_.count, columns_.count}})};
}

Expr TileProduct::accumulator() const { return load(sums_, {rows_.slot, columns_.slot}); }

Stmt TileProduct::set_accumulator(const Expr& value) const {
  return make(Store{sums_, {rows_.slot, columns_.slot}, value});
}

// Going to and fro is worth about five points of cuBLAS's speed.
Stmt TileProduct::multiply(const Expr& steps) const {
  const Var step = names_.fresh("step", int_type);
  const bool is_hot = evaluate(steps).has_value();
  Block code;
  Substitution values = {{dot_.accumulator.name, accumulator()}};
  for (size_t at = 0; at < dot_.operands.size(); ++at) {
    const DotOperand& operand = dot_.operands[at];
    const Slots& slots = along(operand.side);
    const Var registers = names_.derived(operand.value, is_hot ? "regs" : "end",
                                         array_of(plan_.streams[at].tile.type.scalar, 1));
    append(code, {make(Allocate{registers, {slots.count}}), load_from_tile(at, registers, step)});
    values[operand.value.name] = load(registers, {slots.slot});
  }
  Stmt row = set_accumulator(substitute(plan_.atom.update, values));
  if (is_hot) {
    const Var turn = names_.fresh("turn", int_type);
    const Expr is_even = binary(BinaryOp::Equal, rows_.slot % 2, int_constant(0));
    code.push_back(comment("To and fro, so that each update shares an operand with the last."));
    row = unrolled(turn, columns_.count,
                   {declare(columns_.slot, select(is_even, turn, columns_.count - 1 - turn)), row});
  }
  code.push_back(rows_.each({is_hot ? row : columns_.each({row})}));
  return make(
      ForLoop{step, int_constant(0), steps, code, is_hot ? Binding::Unrolled : Binding::Serial});
}

Stmt TileProduct::load_from_tile(size_t operand, const Var& registers, const Var& step) const {
  const Stream& stream = plan_.streams[operand];
  const Slots& slots = along(dot_.operands[operand].side);
  const Digit& run = slots.digits.front();
  const Digit& runs = slots.digits.back();
  const Digits& offsets = stream.layout.offsets;
  if (offsets.front().axis == slots.axis) {
    const Expr from =
        address(stream.tile, place_in_tile(stream, {{slots.axis, slots.start}, {sum_axis_, step}}));
    return make(
        Evaluate{call(void_type, Intrinsic::LoadRuns, {address(registers, {int_constant(0)}), from},
                      {run.extent, slots.count, runs.stride})});
  }
  // Each line holds a run. Only one small term depends on both the thread and the cell, so the
  // compiler keeps few addresses, and adds constants to them.
  const Swizzle& swizzle = stream.layout.swizzle;
  const Var cell = names_.fresh("cell", int_type);
  const Var chunk = names_.fresh("chunk", int_type);
  const Expr line = slots.start / run.extent;
  const Expr own = load(stream.tile, {line + slots.slot / run.extent * (runs.stride / run.extent),
                                      cell - Expr(chunk) + swizzle.moved(line, chunk)});
  return slots.each({declare(cell, slots.slot % run.extent * offsets.front().extent + step),
                     declare(chunk, cell / swizzle.chunk % swizzle.orders * swizzle.chunk),
                     make(Store{registers, {slots.slot}, own})});
}

}  // namespace heddle
