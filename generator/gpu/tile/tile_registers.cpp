#include "generator/gpu/tile/tile_registers.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/plan/strip_plan.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/frame.h"
#include "generator/gpu/tile/windows/slide.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// One side of a thread's tile.
struct Side {
  Var counter;
  Expr extent;
  Var first, local;
  Expr gap;  // From one of the thread's iterations to the next, unless they are neighbours.

  Expr iteration() const { return first + (gap ? local * gap : Expr(local)); }
};

bool lie_apart(const Plan& plan, const ForLoop& loop) {
  const Digits own = digits_along(plan.layout.registers, plan.axis_of(loop.counter));
  return !own.empty() && evaluate(own.front().stride) != 1;
}

Expr registers_along(const Plan& plan, const ForLoop& loop) {
  return count_along(plan.layout.registers, plan.axis_of(loop.counter));
}

Block with_short_loops_unrolled(const Block& block) {
  return edit_stmts<ForLoop>(block, [](ForLoop& it) {
    if (is_short_window(it)) it.binding = Binding::Unrolled;
  });
}

class RegisterTiler {
 public:
  explicit RegisterTiler(KernelSite& site) : site_(site) {}

  Block run() {
    std::vector<ForLoop> planes;
    for (size_t axis = 0; axis < parts_.whole.loops.size(); ++axis) {
      const ForLoop& whole = parts_.whole.loops[axis];
      const ForLoop& inner = parts_.interior.loops[axis];
      const bool is_plain = evaluate(registers_along(plan_, whole)) == 1 &&
                            Polynomial(trip_count(inner)) == Polynomial(trip_count(whole));
      if (is_plain && frame_.empty()) {
        planes.push_back(whole);
      } else {
        add_side(whole, inner);
      }
    }
    const Block work = in_strips(walk_ ? walk() : whole_tile());
    const Expr tiles = in_launcher("tiles", product_of(tile_counts_));
    const Expr slots = in_launcher("plane_threads", tiles + size_of(frame_));
    const Var thread = names_.fresh("thread", index_type);
    Block body;
    Expr slot = thread;
    if (!planes.empty()) {
      const Var own = names_.fresh("slot", index_type);
      body = unfold(thread / slots, planes);
      body.push_back(declare(own, thread % slots));
      slot = own;
    }
    Block tile = unfold(slot, tiles_, tile_counts_);
    append(tile, work);
    body.push_back(make(IfThenElse{less(slot, tiles), tile, single(slot - tiles)}));
    describe();
    const Expr threads = product_of(trip_counts(planes)) * slots;
    launcher_.push_back(site_.with_body(
        {make(ForLoop{thread, index_constant(0), simplify(threads), body, Binding::Parallel})}));
    return launcher_;
  }

 private:
  Expr in_launcher(const std::string& name, const Expr& value) {
    const Expr plain = collect_terms(value);
    if (plain.as<IntConst>() || as_variable(plain)) return plain;
    const Var var = names_.fresh(name, index_type);
    launcher_.push_back(declare(var, plain));
    return var;
  }

  void add_side(const ForLoop& whole, const ForLoop& inner) {
    const std::string stem = stem_of(whole.counter.name);
    const Expr extent = registers_along(plan_, whole);
    const Expr count = trip_count(whole);
    Expr covered = count;
    if (Polynomial(trip_count(inner)) != Polynomial(count))
      covered = in_launcher(stem + "_inside", maximum(trip_count(inner), index_constant(0)));
    const bool is_shifted = inner.begin != whole.begin && !evaluate(inner.begin);
    const Expr start = is_shifted ? in_launcher(stem + "_start", inner.begin) : inner.begin;
    ForLoop tiles{whole.counter, start, inner.end};
    Expr tile_count = covered;
    if (evaluate(extent) != 1) tiles.counter = names_.derived(whole.counter, "first", index_type);
    if (!evaluate(extent)) {
      tiles.step = cast(index_type, extent);
      tile_count = in_launcher(stem + "_walks", tiles_in(covered, extent));
      walk_ = {whole.counter, tiles.counter, minimum(tiles.counter + tiles.step, inner.end)};
    } else if (evaluate(extent) > 1) {
      sides_.push_back({whole.counter, named_constant("tile_" + stem, *evaluate(extent)),
                        tiles.counter, names_.derived(whole.counter, "local", int_type)});
      const Expr side = cast(index_type, sides_.back().extent);
      tile_count =
          in_launcher(stem + "_tiles", select(long_loops_run(), covered / side, index_constant(0)));
      covered = tile_count * side;
      if (lie_apart(plan_, whole)) {
        sides_.back().gap = tile_count;
      } else {
        tiles.step = side;
      }
    }
    tiles_.push_back(tiles);
    tile_counts_.push_back(tile_count);
    frame_.push_back({whole.counter, whole.begin, count, start, covered});
  }

  // Where a block's threads span several rows, tiles are numbered down strips of the innermost
  // loop.
  Block in_strips(const Block& work) {
    if (plan_.layout.lanes.size() == 1) return work;
    const Expr width = cast(index_type, plan_.layout.lanes.front().extent);
    const ForLoop columns = tiles_.back();
    const Var first = names_.derived(columns.counter, "strip", index_type);
    const Var lane = names_.fresh("lane", index_type);
    const Expr strips = in_launcher("strips", tiles_in(tile_counts_.back(), width));
    tiles_.back() = {lane, index_constant(0), width};
    tile_counts_.back() = width;
    tiles_.insert(tiles_.end() - 2, {first, columns.begin, columns.end, {}, {}, width});
    tile_counts_.insert(tile_counts_.end() - 2, strips);
    return {declare(columns.counter, first + Expr(lane)),
            make(IfThenElse{less(columns.counter, columns.end), work})};
  }

  // A window cannot slide otherwise.
  Expr long_loops_run() const {
    std::vector<Expr> tests;
    for (const ForLoop& loop : long_loops_)
      add_conjuncts(at_most(1, Polynomial(trip_count(loop))), tests);
    return all_of(tests);
  }

  Block over_tile(Block body, size_t sides) const {
    for (const Side& side : std::views::reverse(std::span(sides_).first(sides))) {
      // A line's rows must show in its subscripts.
      if (walk_) body = substitute(body, {{side.counter.name, side.iteration()}});
      body.insert(body.begin(), declare(side.counter, side.iteration()));
      body = {unrolled(side.local, side.extent, body)};
    }
    return body;
  }

  // One for each row: a thread's columns lie in one line.
  Block prefetches() const {
    const bool has_columns = sides_.back().counter == parts_.whole.loops.back().counter;
    Block code;
    bool is_wanted = false;
    for (const Stream& it : plan_.streams) {
      if (it.route != Route::InPlace) continue;
      const Expr cell = address(it.array, {it.subscript});
      code.push_back(make(Evaluate{call(void_type, Intrinsic::Prefetch, {cell})}));
      is_wanted |= it.is_prefetched;
    }
    if (code.empty()) return {};
    if (has_columns) code = substitute(code, {{sides_.back().counter.name, sides_.back().first}});
    // Versions that differ in this are still one template.
    const Expr test(ExprNode{bool_type, IntConst{is_wanted ? 1 : 0, "prefetches"}});
    return {make(IfThenElse{test, over_tile(code, sides_.size() - (has_columns ? 1 : 0))})};
  }

  // Each step asks for the cells of the next.
  Block walk() const {
    ForLoop loop = *walk_;
    const Side& rows = sides_.front();
    const Expr next = loop.counter + 1;
    loop.body = whole_tile();
    Block code = with_lines_sliding(loop, changing_, names_, rows.local);
    loop = *code.back().as<ForLoop>();
    loop.body.insert(loop.body.begin(),
                     make(IfThenElse{less(next, loop.end),
                                     substitute(prefetches(), {{loop.counter.name, next}})}));
    code.back() = make(loop);
    return code;
  }

  Block whole_tile() const {
    std::vector<Expr> extents;
    std::vector<Expr> place;
    for (const Side& side : sides_) {
      extents.push_back(side.extent);
      place.emplace_back(side.local);
    }
    Block code = walk_ ? Block() : prefetches();
    Block compute = with_short_loops_unrolled(parts_.interior.body);
    Block stores;
    for (const Stream& cell : plan_.streams) {
      if (!cell.is_stored) continue;
      if (stores.empty())
        code.push_back(comment("Nothing is stored yet, so a cell that rows share is loaded once."));
      const Var registers = names_.derived(
          cell.array, "regs", array_of(cell.array.type.scalar, static_cast<int>(sides_.size())));
      code.push_back(make(Allocate{registers, extents}));
      compute = rewrite_stmts(compute, [&](const Stmt& stmt) -> Block {
        const auto* it = stmt.as<Store>();
        const bool is_cell = it && it->array == cell.array &&
                             Polynomial(it->subscripts.front()) == Polynomial(cell.subscript);
        return {is_cell ? make(Store{registers, place, it->value}, stmt.location()) : stmt};
      });
      stores.push_back(make(Store{cell.array, {cell.subscript}, load(registers, place)}));
    }
    if (sides_.back().gap) {
      append(code, jammed_over(sides_.back(), compute));
    } else if (long_loops_.empty()) {
      append(code, over_tile(compute, sides_.size()));
    } else {
      const Side& side = sides_.front();
      compute = substitute(compute, {{side.counter.name, side.iteration()}});
      append(code, in_step(compute, side.local, side.extent, changing_, names_));
    }
    if (!stores.empty()) append(code, over_tile(stores, sides_.size()));
    return code;
  }

  Block jammed_over(const Side& side, const Block& body) const {
    const auto each = [&](const Block& it) { return over_tile(it, 1).front(); };
    return jammed(body, {side.counter, side.extent, side.local, "regs", holds_shared_steps, each},
                  names_)
        .value();
  }

  Block single(const Expr& number) const {
    const Var other = names_.fresh("other", index_type);
    Block code = {comment("An iteration that is left over, or on the border."),
                  declare(other, number)};
    append(code, iteration_in(frame_, other, names_));
    append(code, with_short_loops_unrolled(parts_.whole.body));
    return code;
  }

  void describe() const {
    std::string shape;
    for (const Side& side : sides_) {
      shape += fmt::format("{}{} along {}", shape.empty() ? "" : " by ", *evaluate(side.extent),
                           stem_of(side.counter.name));
    }
    if (walk_) shape += " as it walks along " + stem_of(walk_->counter.name);
    site_.kernel.summary = fmt::format("A thread computes {}, with neighbouring threads along {}.",
                                       shape, stem_of(parts_.whole.loops.back().counter.name));
    site_.remark("a thread reuses loads over " + shape);
  }

  // Only a stencil's tile runs such loops in step.
  std::vector<ForLoop> find_long_loops() const {
    if (site_.kernel.root != RootOperation::Stencil) return {};
    std::vector<ForLoop> loops = stmts_in<ForLoop>(parts_.interior.body);
    std::erase_if(loops, is_short_window);
    return loops;
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const BorderedNest parts_ = BorderedNest::of(site_.nest, plan_);
  const std::vector<ForLoop> long_loops_ = find_long_loops();
  const VarSet changing_ = unsteady_arrays(site_);
  Block launcher_;
  std::optional<ForLoop> walk_;  // A thread's planes, if it takes those in turn.
  std::vector<Side> sides_;
  std::vector<ForLoop> tiles_;  // Over the tiles of one plane.
  std::vector<Expr> tile_counts_;
  Frame frame_;
};

}  // namespace

Program tile_registers(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    if (!site.kernel.plan || site.kernel.block || site.nest.loops.empty()) return site.unchanged();
    const auto is_tiled = [&](const ForLoop& it) {
      return evaluate(registers_along(*site.kernel.plan, it)) != 1;
    };
    const bool has_rows = std::any_of(site.nest.loops.begin(), site.nest.loops.end() - 1, is_tiled);
    const bool has_strips = site.kernel.root == RootOperation::Elements &&
                            lie_apart(*site.kernel.plan, site.nest.loops.back());
    return has_rows || has_strips ? RegisterTiler(site).run() : site.unchanged();
  });
}

}  // namespace heddle
