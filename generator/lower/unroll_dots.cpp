#include "generator/lower/unroll_dots.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/lower/builders.h"
#include "generator/lower/multipliers.h"
#include "generator/lower/operand_tile.h"
#include "generator/schedule/dot_layout.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The rows or the columns, from the block down to one thread's accumulators.
struct Direction {
  DotAxis axis;
  ForLoop blocks;
  BlockRange range;
  Expr per_thread;
  Var start;  // The thread's first place in the block's range.
  Var slot;   // Counts the thread's places.

  Direction(const ForLoop& loop, const DotAxis& layout, const std::string& noun, const char* letter,
            Names& names)
      : axis(layout),
        blocks(on_blocks(loop, named_constant("tile_" + noun + "s", axis.per_block()), names)),
        range{loop, blocks.counter, named_constant("tile_" + noun + "s", axis.per_block())},
        per_thread(named_constant("thread_" + noun + "s", axis.per_thread())),
        start(names.fresh(noun, int_type)),
        slot(names.fresh(letter, int_type)) {}

  int period() const { return axis.run * axis.lanes; }
  Expr place() const { return start + slot / axis.run * period() + slot % axis.run; }
  Stmt each_slot(Block body) const { return unrolled(slot, per_thread, std::move(body)); }
};

class DotUnroller {
 public:
  DotUnroller(KernelSite& site, Block::const_iterator at)
      : site_(site),
        dot_(*at->as<Dot>()),
        before_(site.nest.body.cbegin(), at),
        after_(at + 1, site.nest.body.cend()) {}

  Block run() {
    Block body;
    Block threads;
    const Var thread = declare_thread(threads, site_.names);
    Block sources;
    for (const DotOperand& operand : dot_.operands) {
      tiles_.push_back(
          make_operand_tile(dot_, operand, direction(operand).range, depth_, thread, site_));
      registers_.push_back(
          site_.names.derived(operand.value, "regs", array_of(operand.value.type.scalar, 1)));
      body.push_back(tiles_.back().allocation);
      append(sources, tiles_.back().setup);
    }
    body.push_back(comment("This thread's first row and column in the tile."));
    append(body, threads);
    append(body, place_thread(thread));
    body.push_back(comment(
        "Where this thread's copies start. Past an edge they repeat the last row or column."));
    append(body, sources);
    append(body, start_accumulators());
    append(body, whole_tiles());
    append(body, last_steps());
    append(body, finish());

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
  const Direction& direction(const DotOperand& operand) const {
    return operand.side == DotSide::Rows ? rows_ : columns_;
  }
  Expr accumulator() const { return load(sums_, {rows_.slot, columns_.slot}); }
  Stmt set_accumulator(const Expr& value) const {
    return make(Store{sums_, {rows_.slot, columns_.slot}, value});
  }

  Block place_thread(const Var& thread) {
    const Var warp = site_.names.fresh("warp", int_type);
    const Var lane = site_.names.fresh("lane", int_type);
    const DotAxis& down = rows_.axis;
    const DotAxis& across = columns_.axis;
    const int warp_lanes = site_.context.target.warp_lanes;
    return {declare(warp, thread / warp_lanes), declare(lane, thread % warp_lanes),
            declare(rows_.start,
                    warp / across.warps * down.per_warp() + lane / across.lanes * down.run),
            declare(columns_.start,
                    warp % across.warps * across.per_warp() + lane % across.lanes * across.run)};
  }

  // Runs `body` for each accumulator, with the two counters declared as `counter_at` gives them.
  template <typename CounterAt>
  Stmt each_accumulator(const Block& body, const CounterAt& counter_at) const {
    Block inner = {declare(columns_.range.loop.counter, counter_at(columns_))};
    append(inner, body);
    return simplify({rows_.each_slot({declare(rows_.range.loop.counter, counter_at(rows_)),
                                      columns_.each_slot(inner)})})
        .front();
  }

  Block start_accumulators() const {
    Block start = before_;
    const auto* only = start.empty() ? nullptr : start.back().as<Declare>();
    if (only && only->var == dot_.accumulator) {
      start.back() = set_accumulator(only->value ? only->value : constant(only->var.type, 0));
    } else {
      start.push_back(set_accumulator(dot_.accumulator));
    }
    return {
        comment("The accumulators."),
        make(Allocate{sums_, {rows_.per_thread, columns_.per_thread}}),
        each_accumulator(start, [](const Direction& it) { return it.range.clamped(it.place()); })};
  }

  // One step of the sum: `fill` loads an operand's registers, then every accumulator is updated.
  template <typename Fill>
  Block one_step(const Fill& fill) const {
    Block step;
    Substitution values = {{dot_.accumulator.name, accumulator()}};
    for (size_t at = 0; at < dot_.operands.size(); ++at) {
      const Direction& along = direction(dot_.operands[at]);
      append(step, {make(Allocate{registers_[at], {along.per_thread}}), fill(at, along)});
      values[dot_.operands[at].value.name] = load(registers_[at], {along.slot});
    }
    const Expr is_even = binary(BinaryOp::Equal, rows_.slot % 2, int_constant(0));
    const Stmt update =
        unrolled(turn_, columns_.per_thread,
                 {declare(columns_.slot, select(is_even, turn_, columns_.per_thread - 1 - turn_)),
                  set_accumulator(substitute(multiplier_.update, values))});
    append(step, {comment("To and fro, so that each update shares an operand with the one before."),
                  rows_.each_slot({update})});
    return step;
  }

  Block whole_tiles() {
    const Var step = site_.names.fresh("step", int_type);
    const Var group = site_.names.fresh("group", int_type);
    const Block multiply = one_step([&](size_t at, const Direction& along) {
      const Expr to = address(registers_[at], {group * along.axis.run});
      const Expr from = address(tiles_[at].tile, {step, along.start + group * along.period()});
      return unrolled(group, int_constant(along.axis.repetitions),
                      {make(Evaluate{call(void_type, "heddle::load_into", {to, from},
                                          {int_constant(along.axis.run)})})});
    });

    Block body;
    for (const OperandTile& tile : tiles_) append(body, tile.copy);
    if (contains_stmt<AsyncCopy>(body))
      append(body, {make(AsyncCommit{}), make(AsyncWait{int_constant(0)})});
    append(body, {make(Barrier{}), comment("Multiply the tiles."), unrolled(step, depth_, multiply),
                  make(Barrier{})});
    return {comment("Whole tiles of the sum pass through shared memory."),
            declare(tile_count_, collect_terms(dot_.end - dot_.begin) / depth_),
            make(ForLoop{site_.names.fresh("tile", index_type), constant(index_type, 0),
                         tile_count_, body})};
  }

  Block last_steps() const {
    const Block multiply = one_step([&](size_t at, const Direction& along) {
      return along.each_slot(
          simplify(Block{declare(along.range.loop.counter, along.range.clamped(along.place())),
                         make(Store{registers_[at], {along.slot}, dot_.operands[at].cell})}));
    });
    return {comment("The steps that fill no tile come straight from global memory."),
            make(ForLoop{dot_.counter, dot_.begin + tile_count_ * depth_, dot_.end, multiply})};
  }

  Block finish() const {
    Block body;
    for (const Stmt& stmt : before_) {
      if (stmt.as<Declare>() && stmt.as<Declare>()->var != dot_.accumulator) body.push_back(stmt);
    }
    if (assigned_vars(after_).contains(dot_.accumulator.name)) {
      body.push_back(declare(dot_.accumulator, accumulator()));
      append(body, after_);
    } else {
      append(body, substitute(after_, {{dot_.accumulator.name, accumulator()}}));
    }
    const auto inside = [](const Direction& it) {
      return less(it.range.loop.counter, it.range.loop.end);
    };
    return {comment("Store the results that lie inside the edges."),
            each_accumulator({make(IfThenElse{all_of({inside(rows_), inside(columns_)}), body})},
                             [](const Direction& it) { return it.range.first + it.place(); })};
  }

  KernelSite& site_;
  const Dot dot_;
  const Block before_, after_;
  const DotLayout layout_ = dot_layout_for(dot_, site_.context.target);
  const Multiplier multiplier_ = multiplier_for(dot_, site_.context.strict_fp);
  const Direction rows_{site_.nest.loops.end()[-2], layout_.rows, "row", "u", site_.names};
  const Direction columns_{site_.nest.loops.back(), layout_.columns, "column", "v", site_.names};
  const Expr depth_ = named_constant("tile_depth", layout_.depth);
  const Var sums_ =
      site_.names.derived(dot_.accumulator, "regs", array_of(dot_.accumulator.type.scalar, 2));
  const Var turn_ = site_.names.fresh("turn", int_type);
  const Var tile_count_ = site_.names.fresh("tiles", index_type);
  std::vector<OperandTile> tiles_;  // One for each operand,
  std::vector<Var> registers_;      // and the thread's values of it at one step.
};

}  // namespace

Program unroll_dots(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    if (site.kernel.root != RootOperation::Dot) return site.unchanged();
    const Block& body = site.nest.body;
    return DotUnroller(site,
                       std::ranges::find_if(body, [](const Stmt& it) { return it.as<Dot>(); }))
        .run();
  });
}

}  // namespace heddle
