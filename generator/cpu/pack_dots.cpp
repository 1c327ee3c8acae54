#include "generator/cpu/pack_dots.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/cpu/digit_tables.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
namespace tuned = thresholds::cpu;

// Whether the value can be worked out from any operand, also one that a mask hides.
bool is_harmless(const Expr& value) {
  if (value.as<Var>() || value.as<FloatConst>() || value.as<IntConst>()) return true;
  const auto* conversion = value.as<Cast>();
  const bool widens = conversion && holds_all_values(value.type(), conversion->operand.type());
  return (widens || value.type().is_float()) && !value.as<Select>() &&
         std::ranges::all_of(operands_of(value), is_harmless);
}

// Has the packing do what the update does to one operand alone, as in alpha * a or int(b).
void fold_into_operand(Dot& dot, DotOperand& operand) {
  VarSet others = {{dot.accumulator.name, dot.accumulator}};
  for (const DotOperand& it : dot.operands) {
    if (&it != &operand) others.emplace(it.value.name, it.value);
  }
  Expr largest;
  visit_exprs(dot.update, [&](const Expr& it) {
    if (!largest && uses(it, operand.value) && !uses_any(it, others) && is_harmless(it))
      largest = it;
  });
  if (!largest) return;
  const Var stand_in{"", largest.type()};
  const Expr rest =
      rewrite_exprs(dot.update, [&](const Expr& it) { return it == largest ? stand_in : it; });
  if (uses(rest, operand.value)) return;
  operand.cell = substitute(largest, {{operand.value.name, operand.cell}});
  operand.value.type = largest.type();
  dot.update = substitute(rest, {{stand_in.name, operand.value}});
}

Dot with_folded_operands(Dot dot) {
  for (DotOperand& operand : dot.operands) fold_into_operand(dot, operand);
  return dot;
}

bool is_contiguous(const Expr& cell, const Var& counter) {
  return std::ranges::any_of(exprs_in<Load>(cell), [&](const Load& it) {
    return Polynomial(it.subscripts.front()).stride(counter) == 1;
  });
}

// The sum's first or last step for any result in the two tiles, which a corner has.
Expr corner_bound(Expr bound, BinaryOp widest, const Tile& rows, const Tile& columns) {
  for (const Tile* tile : {&rows, &columns})
    bound = widest_bound(bound, widest, tile->loop.counter, tile->first, tile->end - 1);
  return bound;
}

class DotPacker {
 public:
  explicit DotPacker(KernelSite& site)
      : site_(site),
        names_(site.names),
        parts_(parts_around_dot(site.nest.body)),
        dot_(with_folded_operands(parts_.dot)),
        cell_bytes_(std::max(dot_.accumulator.type.element_bytes(), 4)),
        width_(tuned::tile_vectors * site.context.target.vector_bytes / cell_bytes_),
        height_(dot_.operands.size() > 2 ? tuned::most_tile_rows - 2 : tuned::most_tile_rows),
        rows_(site.nest.loops.end()[-2],
              named_extent("block_rows", tuned::block_row_bytes / cell_bytes_), names_),
        columns_(site.nest.loops.back(), named_extent("block_columns", tuned::block_columns),
                 names_),
        steps_({dot_.counter, corner_bound(dot_.begin, BinaryOp::Min, rows_, columns_),
                corner_bound(dot_.end, BinaryOp::Max, rows_, columns_)},
               named_extent("block_steps", tuned::block_steps), names_),
        tile_rows_(rows_.range(), named_extent("tile_rows", height_), names_, "tile"),
        tile_columns_(columns_.range(), named_extent("tile_columns", width_), names_, "tile"),
        rows_padded_(names_.derived(rows_.loop.counter, "padded", index_type)),
        columns_padded_(names_.derived(columns_.loop.counter, "padded", index_type)),
        memory_(site) {}

  Block run() {
    // A line more than a power of two, so that a tile's rows fall in different cache sets.
    pitch_ = named_extent("sums_pitch", tuned::block_columns + width_);
    sums_ = memory_.add(dot_.accumulator, "block", dot_.accumulator.type.scalar,
                        *evaluate(rows_.extent * pitch_));
    Block each_step_block = {make(Comment{"Pack the operands."})};
    for (const DotOperand& operand : dot_.operands) append(each_step_block, pack(operand));
    each_step_block.push_back(make(Comment{"Update one tile at a time, in registers."}));
    each_step_block.push_back(
        tile_columns_.for_each_tile({tile_rows_.for_each_tile(update_tile())}));

    const auto tiled = [&](const Tile& tile, const Block& body) {
      return tile.for_each_tile(with_digit_tables(body, tile, names_));
    };
    const Block each_block = concat({start(), {tiled(steps_, each_step_block)}, finish()});
    const Nest batches{{site_.nest.loops.begin(), site_.nest.loops.end() - 2},
                       {tiled(columns_, {tiled(rows_, each_block)})}};
    site_.remark(
        fmt::format("a dot: packed operands, and {} x {} results in registers", height_, width_));
    site_.kernel.summary =
        fmt::format("A product in cache-sized blocks, with {} x {} results at a time in registers.",
                    height_, width_);
    return memory_.launch(batches.to_block());
  }

 private:
  Expr sum_place() const { return rows_.offset() * pitch_ + columns_.offset(); }

  // Where a side's operand keeps its cell of the current row or column, and step.
  Expr operand_place(DotSide side) const {
    if (side == DotSide::Rows) return rows_.offset() * steps_.extent + steps_.offset();
    const Expr& width = tile_columns_.extent;
    return panel_place(columns_.offset() / width * width) + columns_.offset() % width;
  }

  // Panels are a step longer than they need be, so that they start in different cache sets.
  Expr panel_place(const Expr& first_column) const {
    return first_column * named_extent("panel_steps", tuned::block_steps + 1) +
           steps_.offset() * tile_columns_.extent;
  }

  // Fills the last tile of `block` with copies of its last row or column.
  Stmt pad(const Var& array, const Expr& place, DotSide side, const ForLoop& across) const {
    const Tile& block = side == DotSide::Rows ? rows_ : columns_;
    const Var& counter = block.loop.counter;
    const Expr last = load(array, {substitute(place, {{counter.name, block.end - 1}})});
    return loop_over(
        counter, block.end, side == DotSide::Rows ? rows_padded_ : columns_padded_,
        {loop_over(across.counter, across.begin, across.end, {make(Store{array, {place}, last})})});
  }

  static Stmt declare_padded(const Var& end, const Tile& block, const Tile& tiles) {
    const Expr count = tiles_in(block.end - block.first, tiles.extent);
    return make(Declare{end, block.first + count * tiles.extent});
  }

  Block start() const {
    Block body = parts_.before;
    body.push_back(make(Store{sums_, {sum_place()}, dot_.accumulator}));
    return {make(Comment{"Start the sums. Tiles at an edge repeat the last column and row."}),
            declare_padded(rows_padded_, rows_, tile_rows_),
            declare_padded(columns_padded_, columns_, tile_columns_),
            rows_.inside({columns_.inside(body, Binding::Parallel)}),
            pad(sums_, sum_place(), DotSide::Columns, rows_.range()),
            pad(sums_, sum_place(), DotSide::Rows,
                {columns_.loop.counter, columns_.first, columns_padded_})};
  }

  Block pack(const DotOperand& operand) {
    const bool is_row = operand.side == DotSide::Rows;
    const Tile& side = is_row ? rows_ : columns_;
    const Var array = memory_.add(operand.value, "packed", operand.value.type.scalar,
                                  *evaluate(side.extent) * (tuned::block_steps + 1));
    packed_.push_back(array);
    const auto copy_to = [&](const Expr& place) -> Block {
      return {make(Store{array, {place}, operand.cell}, parts_.location)};
    };
    const Expr place = operand_place(operand.side);
    const bool along_steps = is_contiguous(operand.cell, dot_.counter);
    const bool along_side = is_contiguous(operand.cell, side.loop.counter);
    const Stmt padding = pad(array, place, operand.side, steps_.range());
    if (along_steps || (is_row && !along_side))
      return {side.inside({steps_.inside(copy_to(place), Binding::Parallel)}), padding};
    if (is_row) return {steps_.inside({side.inside(copy_to(place))}), padding};
    const Expr in_panel =
        panel_place(tile_columns_.first - columns_.first) + tile_columns_.offset();
    return {steps_.inside({tile_columns_.for_each_tile(
                {tile_columns_.inside(copy_to(in_panel), Binding::Parallel)})}),
            padding};
  }

  Block update_tile() const {
    const Var row = names_.fresh("row", int_type);
    const Var lane = names_.fresh("lane", int_type);
    const Var registers =
        names_.derived(dot_.accumulator, "tile", array_of(dot_.accumulator.type.scalar, 2));
    const Expr zero = constant(int_type, 0);
    const auto each_lane = [&](Block body) {
      return loop_over(lane, zero, named_constant("tile_columns", width_), std::move(body),
                       Binding::Team);
    };
    const auto each_row = [&](Block body) {
      return loop_over(row, zero, named_constant("tile_rows", height_), std::move(body),
                       Binding::Unrolled);
    };
    const Expr own_row = tile_rows_.first - rows_.first + row;
    const Expr first_column = tile_columns_.first - columns_.first;

    Block of_row;
    Block of_lane;
    for (size_t at = 0; at < packed_.size(); ++at) {
      const DotOperand& operand = dot_.operands[at];
      const bool is_row = operand.side == DotSide::Rows;
      const Expr place =
          is_row ? own_row * steps_.extent + steps_.offset() : panel_place(first_column) + lane;
      (is_row ? of_row : of_lane)
          .push_back(make(Declare{operand.value, load(packed_[at], {place})}));
    }
    const Expr accumulator = load(registers, {row, lane});
    of_lane.push_back(make(Store{registers,
                                 {row, lane},
                                 substitute(dot_.update, {{dot_.accumulator.name, accumulator}})},
                           parts_.location));
    of_row.push_back(each_lane(of_lane));

    const Expr place = own_row * pitch_ + first_column + lane;
    Block code = {make(Allocate{registers, {tile_rows_.extent, tile_columns_.extent}})};
    const Expr begin = own_bound(dot_.begin, steps_.first, true, code);
    const Expr end = own_bound(dot_.end, steps_.end, false, code);
    code.push_back(
        each_row({each_lane({make(Store{registers, {row, lane}, load(sums_, {place})})})}));
    code.push_back(loop_over(dot_.counter, begin, end, {each_row(of_row)}));
    code.push_back(each_row({each_lane({make(Store{sums_, {place}, accumulator})})}));
    return code;
  }

  // In a triangle, a tile takes only those of the block's steps that its own corners need.
  Expr own_bound(const Expr& bound, const Expr& of_block, bool is_begin, Block& code) const {
    const Expr widest =
        corner_bound(bound, is_begin ? BinaryOp::Min : BinaryOp::Max, tile_rows_, tile_columns_);
    if (widest == bound) return of_block;
    const Var own = names_.derived(dot_.counter, is_begin ? "from" : "to", index_type);
    code.push_back(
        make(Declare{own, is_begin ? maximum(widest, of_block) : minimum(widest, of_block)}));
    return own;
  }

  // What the code after the sum needs from before it is safe to repeat.
  Block finish() const {
    VarSet needed = free_vars(parts_.after);
    needed.erase(dot_.accumulator.name);
    Block body;
    if (intersect(declared_vars(parts_.before), needed)) {
      const Var& sum = dot_.accumulator;
      body = rename(parts_.before, sum, names_.derived(sum, "first", sum.type));
    }
    body.push_back(make(Declare{dot_.accumulator, load(sums_, {sum_place()})}));
    append(body, parts_.after);
    return {make(Comment{"Finish the results."}),
            rows_.inside({columns_.inside(body, Binding::Parallel)})};
  }

  KernelSite& site_;
  Names& names_;
  DotParts parts_;
  Dot dot_;
  int cell_bytes_, width_, height_;
  Tile rows_, columns_, steps_, tile_rows_, tile_columns_;
  Var rows_padded_, columns_padded_;  // A block's ends, rounded up to whole tiles.
  ThreadMemory memory_;
  Expr pitch_;
  Var sums_;
  std::vector<Var> packed_;  // One for each operand.
};

}  // namespace

Expr repays_packing(const Nest& nest) {
  // A scatter-add needs bins or one thread, and packed results have neither.
  if (contains_stmt<Evaluate>(nest.body)) return constant(bool_type, 0);
  const Dot dot = parts_around_dot(nest.body).dot;
  std::vector<Expr> tests;
  const Domain launcher(nest.to_block());
  const auto require = [&](const ForLoop& loop, int64_t trips) {
    if (!launcher.is_parameter(loop.begin + loop.end)) return;
    tests.push_back(at_most(trips, Polynomial(without_traps(trip_count(loop)))));
  };
  require(nest.loops.end()[-2], tuned::least_dot_rows);
  require(nest.loops.back(), tuned::least_dot_columns);
  require({dot.counter, dot.begin, dot.end}, tuned::least_dot_steps);
  return all_of(tests);
}

Program pack_dots(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return site.kernel.root == RootOperation::Dot ? DotPacker(site).run() : site.unchanged();
  });
}

}  // namespace heddle
