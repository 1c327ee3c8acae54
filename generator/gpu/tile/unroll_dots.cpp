#include "generator/gpu/tile/unroll_dots.h"

#include <limits>

#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/multiply_tiles.h"
#include "generator/gpu/tile/store_results.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

class DotUnroller {
 public:
  explicit DotUnroller(KernelSite& site) : site_(site) {}

  Block run() {
    Nest nest{site_.nest.loops, stage_.declarations()};
    Block& body = nest.body;
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    body.push_back(comment("At an edge the tile moves back, or repeats its last row or column."));
    // Blocks that run together follow the rows, which is the faster order for misaligned operands.
    nest.loops.back() = open_window(rows_, "row", body);
    nest.loops.end()[-2] = open_window(columns_, "column", body);
    append(body, find_own_steps());
    body.push_back(comment("This thread's first row and column, and its results."));
    append(body, product_.declarations(stage_.thread()));
    append(body, start());
    append(body, whole_tiles());
    append(body, last_tile());
    append(body, finish());
    return {site_.with_body(nest.to_block())};
  }

 private:
  const ForLoop& loop_of(const Slots& side) const { return site_.nest.loops[side.axis]; }
  const Window& window_of(const Slots& side) const { return windows_.at(side.axis); }

  // Gives the loop over blocks. Either edge reads only cells which the C reads, and needs no value
  // to pad with, so it is right for any update.
  ForLoop open_window(const Slots& side, const std::string& noun, Block& code) {
    const ForLoop& loop = loop_of(side);
    const Expr extent =
        named_constant("tile_" + noun + "s", *evaluate(plan_.layout.extent(side.axis)));
    ForLoop blocks = on_blocks(loop, extent, names_);
    const Var& own = own_firsts_[side.axis] = blocks.counter;
    const Var first = names_.derived(loop.counter, "tile", index_type);
    const Var last = names_.fresh("last_" + noun, int_type);
    append(code,
           {declare(first, select(moves_back_, minimum(own, loop.end - extent), own)),
            declare(last, select(moves_back_,
                                 named_constant("no_edge", std::numeric_limits<int32_t>::max()),
                                 cast(int_type, minimum(loop.end - 1 - own, extent))))});
    windows_[side.axis] = {loop.counter, names_.fresh(&side == &rows_ ? "down" : "over", int_type),
                           first,        extent,
                           {},           last};
    return blocks;
  }

  // Where a bound moves with the rows or columns, the block takes the steps of all its corners.
  Block find_own_steps() {
    Block code;
    for (const bool is_end : {false, true}) {
      Expr& bound = is_end ? dot_.end : dot_.begin;
      Expr widest = bound;
      for (const auto& [axis, it] : windows_) {
        widest = widest_bound(widest, is_end ? BinaryOp::Max : BinaryOp::Min, it.counter, it.first,
                              it.iteration_at(it.count - 1));
      }
      if (widest == bound && !contains_expr<Select>(bound)) continue;
      const Var own = names_.derived(dot_.counter, is_end ? "end" : "begin", index_type);
      code.push_back(declare(own, widest));
      bound = own;
    }
    return code;
  }

  // Each result starts as one near it that is this block's, which no other block writes.
  Block start() const {
    const auto own_iteration = [&](const Slots& side) {
      const Window& it = window_of(side);
      return declare(it.counter,
                     maximum(it.iteration_at(side.coordinate()), own_firsts_.at(side.axis)));
    };
    Block body = {own_iteration(columns_)};
    append(body, parts_.before);
    const auto* only = body.back().as<Declare>();
    if (only && only->var == dot_.accumulator) {
      body.back() =
          product_.set_accumulator(only->value ? only->value : constant(only->var.type, 0));
    } else {
      body.push_back(product_.set_accumulator(dot_.accumulator));
    }
    return simplify(Block{rows_.each({own_iteration(rows_), columns_.each(body)})});
  }

  // What a tile holds for one update. A word past the sum's end is filled up with zeros.
  Expr value_of(const DotOperand& operand, bool is_whole) const {
    if (steps_ == 1) return operand.cell;
    const Load& cell = *operand.cell.as<Load>();
    const Polynomial stride = *Polynomial(cell.subscripts.front()).slope(dot_.counter);
    std::vector<Expr> arguments = {address(cell.array, cell.subscripts), stride.to_expr()};
    if (!is_whole) arguments.push_back(dot_.end - dot_.counter);
    return call(unsigned_type, Intrinsic::Pack, arguments, {int_constant(steps_)});
  }

  // The first `count` updates of the sum's tile with this number.
  Block one_tile(const Expr& number, const Expr& count) const {
    Windows windows = windows_;
    windows[sum_axis_] = {.counter = dot_.counter,
                          .local = names_.fresh("step", int_type),
                          .first = dot_.begin + number * depth_ * steps_,
                          .count = count,
                          .steps = steps_};
    Block code;
    for (size_t at = 0; at < dot_.operands.size(); ++at) {
      const Expr value = value_of(dot_.operands[at], count == depth_);
      append(code, stage_.compute(plan_.streams[at], windows, value));
    }
    code.push_back(product_.multiply(count));
    return code;
  }

  Expr length() const { return collect_terms(dot_.end - dot_.begin); }

  Block whole_tiles() const {
    const Var tile = names_.fresh("tile", index_type);
    return {comment("Whole tiles of the sum pass through shared memory."),
            declare(tiles_, length() / (depth_ * steps_)),
            make(ForLoop{tile, index_constant(0), tiles_, one_tile(tile, depth_)})};
  }

  Block last_tile() const {
    const Expr rest = (length() % (depth_ * steps_) + (steps_ - 1)) / steps_;
    if (const auto known = evaluate(rest); known && *known <= 0) return {};
    const Var left_over = names_.fresh("left_over", int_type);
    return {comment("The last tile has fewer steps."), declare(left_over, rest),
            make(IfThenElse{binary(BinaryOp::Greater, left_over, int_constant(0)),
                            one_tile(tiles_, left_over)})};
  }

  Block finish() const {
    const Var& accumulator = dot_.accumulator;
    Block body;
    for (const Stmt& stmt : parts_.before) {
      if (stmt.as<Declare>() && stmt.as<Declare>()->var != accumulator) body.push_back(stmt);
    }
    // A check of the sum's range needs its first value again.
    if (used_vars(body).contains(accumulator.name)) {
      body = rename(parts_.before, accumulator,
                    names_.derived(accumulator, "first", accumulator.type));
    }
    if (assigned_vars(parts_.after).contains(accumulator.name)) {
      body.push_back(declare(accumulator, product_.accumulator()));
      append(body, parts_.after);
    } else {
      append(body, substitute(parts_.after, {{accumulator.name, product_.accumulator()}}));
    }
    std::vector<Expr> is_new;
    std::vector<Expr> is_inside;
    for (const auto& [axis, it] : windows_) {
      is_new.push_back(binary(BinaryOp::GreaterEqual, it.counter, own_firsts_.at(axis)));
      is_inside.push_back(less(it.counter, site_.nest.loops[axis].end));
    }
    const Expr is_own = select(moves_back_, all_of(is_new), all_of(is_inside));
    Block code = {comment("Store the results that are this block's.")};
    append(code, simplify(Block{store_results(product_, windows_, is_own, body, site_)}));
    return code;
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const DotParts parts_ = parts_around_dot(site_.nest.body);
  Dot dot_ = parts_.dot;
  const int sum_axis_ = plan_.axis_of(dot_.counter);
  const int steps_ = plan_.atom.steps;
  const Expr depth_ = plan_.layout.extent(sum_axis_);
  const Expr moves_back_{{bool_type, IntConst{plan_.edge == Edge::MoveBack, "moves_back"}}};
  const Stage stage_{site_};
  const TileProduct product_{dot_, plan_, names_};
  const Slots& rows_ = product_.along(DotSide::Rows);
  const Slots& columns_ = product_.along(DotSide::Columns);
  const Var tiles_ = names_.fresh("tiles", index_type);
  Windows windows_;
  std::map<int, Var> own_firsts_;  // The first iterations whose results are this block's to store.
};

}  // namespace

Program unroll_dots(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return contains_stmt<Dot>(site.nest.body) ? DotUnroller(site).run() : site.unchanged();
  });
}

}  // namespace heddle
