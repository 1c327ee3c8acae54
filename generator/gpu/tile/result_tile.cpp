#include "generator/gpu/tile/result_tile.h"

#include <algorithm>

#include "generator/gpu/tile/builders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

std::string noun_of(DotSide side) { return side == DotSide::Rows ? "row" : "column"; }

Expr is_own(const BlockRange& range) {
  const Var& counter = range.loop.counter;
  return range.moves_back() ? binary(BinaryOp::GreaterEqual, counter, range.own_first)
                            : less(counter, range.loop.end);
}

// An iteration near this place whose result is the block's, so that no other block writes it.
Expr own_iteration(const Direction& it) {
  const Expr iteration = it.range.iteration_at(it.place());
  return it.range.moves_back() ? maximum(iteration, it.range.own_first) : iteration;
}

// The body's last statement, if that stores along `counter` to a cell that it can name beforehand.
const Store* as_contiguous_store(const Block& body, const Var& counter) {
  const Store* store = body.empty() ? nullptr : body.back().as<Store>();
  if (!store || !store->array.type.is_pointer()) return nullptr;
  const Expr& subscript = store->subscripts.front();
  const bool is_plain =
      !contains_expr<Load>(subscript) && !uses_any(subscript, declared_vars(body));
  return is_plain && Polynomial(subscript).slope(counter) == Polynomial(1) ? store : nullptr;
}

// Declares the divisions that get a flattened counter's loops back, for `body` to share.
Block hoist_digits(Block& body, const Var& counter, Names& names) {
  Block digits;
  body = rewrite_exprs(body, [&](const Expr& expr) -> Expr {
    const auto* it = expr.as<Call>();
    if (!it || it->callee != "heddle::digit" || !uses(expr, counter)) return expr;
    const auto is_same = [&](const Stmt& known) { return known.as<Declare>()->value == expr; };
    if (const auto known = std::ranges::find_if(digits, is_same); known != digits.end())
      return known->as<Declare>()->var;
    digits.push_back(declare(names.fresh("digit", index_type), expr));
    return digits.back().as<Declare>()->var;
  });
  return digits;
}

}  // namespace

Direction::Direction(const ForLoop& loop, const DotLayout& layout, DotSide side, Names& names)
    : axis(layout.axis(side)),
      blocks(
          on_blocks(loop, named_constant("tile_" + noun_of(side) + "s", axis.per_block()), names)),
      range{loop, blocks.counter,
            layout.size == TileSize::Large ? names.derived(loop.counter, "tile", index_type)
                                           : blocks.counter,
            named_constant("tile_" + noun_of(side) + "s", axis.per_block())},
      per_thread(named_constant("thread_" + noun_of(side) + "s", axis.per_thread())),
      start(names.fresh(noun_of(side), int_type)),
      slot(names.fresh(side == DotSide::Rows ? "u" : "v", int_type)) {}

Expr Direction::place() const {
  return axis.repetitions == 1 ? start + Expr(slot)
                               : start + slot / axis.run * period() + slot % axis.run;
}

Stmt Direction::each_slot(Block body) const { return unrolled(slot, per_thread, std::move(body)); }

ResultTile::ResultTile(const Var& accumulator, const DotLayout& layout, KernelSite& site)
    : site_(site),
      accumulator_(accumulator),
      sums_(site.names.derived(accumulator, "regs", array_of(accumulator.type.scalar, 2))),
      rows_(site.nest.loops.end()[-2], layout, DotSide::Rows, site.names),
      columns_(site.nest.loops.back(), layout, DotSide::Columns, site.names) {}

const Direction& ResultTile::along(DotSide side) const {
  return side == DotSide::Rows ? rows_ : columns_;
}

Expr ResultTile::accumulator() const { return load(sums_, {rows_.slot, columns_.slot}); }

Stmt ResultTile::set_accumulator(const Expr& value) const {
  return make(Store{sums_, {rows_.slot, columns_.slot}, value});
}

Block ResultTile::place(const Var& thread) const {
  Block code = {comment("This thread's first row and column in the tile.")};
  if (rows_.range.moves_back()) {
    code = {comment("The tile, which moves back at an edge, and this thread's place in it.")};
    for (const BlockRange& it : {rows_.range, columns_.range})
      code.push_back(declare(it.first, minimum(it.own_first, it.loop.end - it.extent)));
  }
  const int warp_lanes = site_.context.target.warp_lanes;
  const Expr warp = thread / warp_lanes;
  const Expr lane = thread % warp_lanes;
  const DotAxis& down = rows_.axis;
  const DotAxis& across = columns_.axis;
  // Each lane shares its rows with one of its three neighbours and its columns with another, which
  // halves the turns that shared memory takes to serve a warp's 16-byte loads.
  const Expr row_lane = lane / (2 * across.lanes) * 2 + thread % 2;
  const Expr column_lane = thread / 2 % across.lanes;
  append(code, {declare(thread, grid_query(GridValue::ThreadIndex, 0)),
                declare(rows_.start, warp / across.warps * down.per_warp() + row_lane * down.run),
                declare(columns_.start,
                        warp % across.warps * across.per_warp() + column_lane * across.run)});
  return code;
}

Block ResultTile::start(const Block& before) const {
  Block body = {declare(columns_.range.loop.counter, own_iteration(columns_))};
  append(body, before);
  const auto* only = body.back().as<Declare>();
  if (only && only->var == accumulator_) {
    body.back() = set_accumulator(only->value ? only->value : constant(only->var.type, 0));
  } else {
    body.push_back(set_accumulator(accumulator_));
  }
  const Stmt each = rows_.each_slot(
      {declare(rows_.range.loop.counter, own_iteration(rows_)), columns_.each_slot(body)});
  return {make(Allocate{sums_, {rows_.per_thread, columns_.per_thread}}), simplify({each}).front()};
}

Block ResultTile::finish(const Block& before, const Block& after) const {
  Block body;
  for (const Stmt& stmt : before) {
    if (stmt.as<Declare>() && stmt.as<Declare>()->var != accumulator_) body.push_back(stmt);
  }
  if (assigned_vars(after).contains(accumulator_.name)) {
    body.push_back(declare(accumulator_, accumulator()));
    append(body, after);
  } else {
    append(body, substitute(after, {{accumulator_.name, accumulator()}}));
  }
  const std::string heading = "Store the results that are this block's.";
  const Expr both_own = all_of({is_own(rows_.range), is_own(columns_.range)});
  const Var& column = columns_.range.loop.counter;
  const auto counter_of = [](const Direction& it) {
    return declare(it.range.loop.counter, it.range.first + it.place());
  };
  Block outer = {counter_of(rows_)};
  if (as_contiguous_store(body, column)) {
    append(outer, hoist_digits(body, rows_.range.loop.counter, site_.names));
    append(outer, store_in_vectors(both_own, body));
    return {comment(heading), simplify({rows_.each_slot(outer)}).front()};
  }
  outer = {counter_of(columns_)};
  append(outer, hoist_digits(body, column, site_.names));
  outer.push_back(rows_.each_slot({counter_of(rows_), make(IfThenElse{both_own, body})}));
  return {comment(heading), simplify({columns_.each_slot(outer)}).front()};
}

Block ResultTile::store_in_vectors(const Expr& is_own, Block body) const {
  const Store store = *body.back().as<Store>();
  const int run = columns_.axis.run;
  const Var& column = columns_.range.loop.counter;
  const Var group = site_.names.fresh("group", int_type);
  const Var lane = site_.names.fresh("e", int_type);
  const Var first = site_.names.derived(column, "group", index_type);
  const Var vector =
      site_.names.derived(store.array, "vec", vector_of(store.array.type.scalar, run));
  const Var mask = site_.names.fresh("stored", unsigned_type);
  const Expr bit = binary(BinaryOp::ShiftLeft, constant(unsigned_type, 1), lane);
  body.back() = make(Store{vector, {lane}, store.value});
  body.push_back(make(Assign{mask, binary(BinaryOp::BitOr, mask, bit)}));
  const Expr to =
      address(store.array, {substitute(store.subscripts.front(), {{column.name, first}})});
  return {unrolled(
      group, int_constant(columns_.axis.repetitions),
      {declare(first, columns_.range.first + columns_.start + group * columns_.period()),
       make(Declare{vector}), declare(mask, constant(unsigned_type, 0)),
       unrolled(
           lane, int_constant(run),
           substitute({make(IfThenElse{is_own, body})}, {{columns_.slot.name, group * run + lane},
                                                         {column.name, first + Expr(lane)}})),
       make(Evaluate{call(void_type, "heddle::store_cells", {to, vector, mask},
                          {int_constant(std::min(run, site_.context.target.vector_bytes /
                                                          store.array.type.element_bytes()))})})})};
}

}  // namespace heddle
