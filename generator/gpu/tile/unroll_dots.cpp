#include "generator/gpu/tile/unroll_dots.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/result_tile.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

DotLayout chosen_layout(const Dot& dot, const Multiplier& multiplier, const KernelSite& site) {
  const DotLayout large = dot_layout_for(dot, multiplier, TileSize::Large, site.context);
  const std::vector<int64_t>& workload = site.kernel.workload;
  const bool is_large =
      workload[0] == large.columns.per_block() && workload[1] == large.rows.per_block();
  return is_large ? large : dot_layout_for(dot, multiplier, TileSize::Small, site.context);
}

class DotUnroller {
 public:
  explicit DotUnroller(KernelSite& site) : site_(site) {}

  Block run() {
    Block body;
    Block sources = find_own_steps();
    for (const DotOperand& operand : dot_.operands) {
      const Direction& along = results_.along(operand.side);
      tiles_.push_back(make_operand_tile(operand, along.axis, along.range, walk_, site_));
      body.push_back(tiles_.back().allocation);
      append(sources, tiles_.back().setup);
    }
    append(body, results_.place(walk_.thread));
    body.push_back(comment(rows_.range.moves_back()
                               ? "Where this thread's copies start."
                               : "Where this thread's copies start. Past an edge they repeat the "
                                 "last row or column."));
    append(body, sources);
    body.push_back(comment("Whole tiles of the sum pass through shared memory."));
    append(body, results_.start(parts_.before));
    append(body, whole_tiles());
    append(body, last_tile());
    if (multiplier_.steps > 1) append(body, last_steps());
    append(body, results_.finish(parts_.before, parts_.after));

    // Blocks that run together follow the rows, which is the faster order for misaligned operands.
    Nest nest{site_.nest.loops, body};
    for (ForLoop& loop : nest.loops) loop = on_blocks(loop, int_constant(1), site_.names);
    nest.loops.end()[-2] = columns_.blocks;
    nest.loops.back() = rows_.blocks;
    site_.kernel.summary = fmt::format(
        "A {} x {} tile of results a block, and {} x {} of them a thread.", rows_.axis.per_block(),
        columns_.axis.per_block(), rows_.axis.per_thread(), columns_.axis.per_thread());
    site_.remark(fmt::format("the sum over '{}' is a dot, with the {} multiplier",
                             stem_of(dot_.counter.name), multiplier_.name));
    return {site_.with_body(nest.to_block())};
  }

 private:
  // Where a bound moves with the rows or columns, the block takes the steps of all its corners.
  Block find_own_steps() {
    Block code;
    for (const bool is_end : {false, true}) {
      Expr& bound = is_end ? dot_.end : dot_.begin;
      Expr widest = bound;
      for (const BlockRange& range : {rows_.range, columns_.range}) {
        widest = widest_bound(widest, is_end ? BinaryOp::Max : BinaryOp::Min, range.loop.counter,
                              range.first, range.iteration_at(range.extent - 1));
      }
      if (widest == bound) continue;
      const Var own = site_.names.derived(dot_.counter, is_end ? "end" : "begin", index_type);
      code.push_back(declare(own, widest));
      bound = own;
    }
    return code;
  }

  // One update of every accumulator. `fill` loads an operand's registers.
  template <typename Fill>
  Block one_step(bool is_hot, const Fill& fill) const {
    Block step;
    Substitution values = {{dot_.accumulator.name, results_.accumulator()}};
    for (size_t at = 0; at < dot_.operands.size(); ++at) {
      const DotOperand& operand = dot_.operands[at];
      const Direction& along = results_.along(operand.side);
      const Var registers = site_.names.derived(
          operand.value, "regs", array_of(tile_cell(operand, multiplier_).scalar, 1));
      step.push_back(make(Allocate{registers, {along.per_thread}}));
      step.push_back(fill(at, along, registers));
      values[operand.value.name] = load(registers, {along.slot});
    }
    const Stmt one = results_.set_accumulator(substitute(multiplier_.update, values));
    if (!is_hot) {
      step.push_back(rows_.each_slot({columns_.each_slot({one})}));
      return step;
    }
    const Expr is_even = binary(BinaryOp::Equal, rows_.slot % 2, int_constant(0));
    const Stmt update = unrolled(
        turn_, columns_.per_thread,
        {declare(columns_.slot, select(is_even, turn_, columns_.per_thread - 1 - turn_)), one});
    append(step, {comment("To and fro, so that each update shares an operand with the one before."),
                  rows_.each_slot({update})});
    return step;
  }

  Block step_from_tiles(bool is_hot) const {
    return one_step(is_hot, [&](size_t at, const Direction& along, const Var& registers) {
      if (const auto& swizzle = tiles_[at].swizzle) {
        return along.each_slot(swizzle->load_own(registers, tiles_[at].tile, step_, along.start,
                                                 along.slot, site_.names));
      }
      const Expr to = address(registers, {int_constant(0)});
      const Expr from = address(tiles_[at].tile, {step_, along.start});
      return make(Evaluate{call(void_type, "heddle::load_runs", {to, from},
                                {int_constant(along.axis.run), int_constant(along.axis.repetitions),
                                 int_constant(along.period())})});
    });
  }

  Block copy_and_wait(Block OperandTile::* copies) const {
    Block code;
    for (const OperandTile& tile : tiles_) append(code, tile.*copies);
    if (site_.context.target.async_copies.exist())
      append(code, {make(AsyncCommit{}), make(AsyncWait{int_constant(0)})});
    code.push_back(make(Barrier{}));
    return code;
  }

  Expr updates() const { return collect_terms(dot_.end - dot_.begin) / multiplier_.steps; }

  Block whole_tiles() const {
    Block body = copy_and_wait(&OperandTile::copy);
    append(body, {comment("Multiply the tiles."),
                  unrolled(step_, walk_.depth, step_from_tiles(true)), make(Barrier{})});
    return {declare(walk_.tiles, updates() / walk_.depth),
            make(ForLoop{walk_.tile, constant(index_type, 0), walk_.tiles, body})};
  }

  Block last_tile() const {
    if (const auto known = evaluate(updates() % walk_.depth); known && *known <= 0) return {};
    Block body = {make(Barrier{})};
    append(body, copy_and_wait(&OperandTile::last_copy));
    body.push_back(make(ForLoop{step_, int_constant(0), walk_.left_over, step_from_tiles(false)}));
    return {comment("The last tile has fewer steps. Nothing is padded."),
            declare(walk_.left_over, updates() % walk_.depth),
            make(IfThenElse{binary(BinaryOp::Greater, walk_.left_over, int_constant(0)), body})};
  }

  // A word that holds one cell, and zeros, takes fewer registers than the update as written.
  Block last_steps() const {
    const Block multiply =
        one_step(false, [&](size_t at, const Direction& along, const Var& registers) {
          const Load& cell = *dot_.operands[at].cell.as<Load>();
          const Expr word = call(unsigned_type, "heddle::pack",
                                 {address(cell.array, cell.subscripts), constant(index_type, 0)},
                                 {int_constant(1)});
          return along.each_slot(simplify(
              Block{declare(along.range.loop.counter, along.range.iteration_at(along.place())),
                    make(Store{registers, {along.slot}, word})}));
        });
    const Expr done = maximum(updates(), constant(index_type, 0)) * multiplier_.steps;
    return {comment("The steps that fill no word come straight from global memory."),
            make(ForLoop{dot_.counter, dot_.begin + done, dot_.end, multiply})};
  }

  KernelSite& site_;
  const DotParts parts_ = parts_around_dot(site_.nest.body);
  Dot dot_ = parts_.dot;
  const Multiplier multiplier_ =
      multiplier_for(dot_, site_.context.strict_fp, site_.context.target.dots);
  const DotLayout layout_ = chosen_layout(dot_, multiplier_, site_);
  const ResultTile results_{dot_.accumulator, layout_, site_};
  const Direction& rows_ = results_.along(DotSide::Rows);
  const Direction& columns_ = results_.along(DotSide::Columns);
  const TileWalk walk_{dot_,
                       multiplier_,
                       named_constant("tile_depth", layout_.depth),
                       site_.names.fresh("thread", int_type),
                       site_.names.fresh("tile", index_type),
                       site_.names.fresh("tiles", index_type),
                       site_.names.fresh("left_over", int_type)};
  const Var step_ = site_.names.fresh("step", int_type);
  const Var turn_ = site_.names.fresh("turn", int_type);
  std::vector<OperandTile> tiles_;  // One for each operand.
};

}  // namespace

Program unroll_dots(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return site.kernel.root == RootOperation::Dot ? DotUnroller(site).run() : site.unchanged();
  });
}

}  // namespace heddle
