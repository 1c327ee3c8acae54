#include "generator/gpu/tile/stage_recurrences.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "generator/analysis/dependences.h"
#include "generator/analysis/index_math.h"
#include "generator/analysis/row_plan.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/plan/walk_plan.h"
#include "generator/gpu/tile/builders.h"
#include "generator/normalize/invariance.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int movers = 128;
// One tile is walked while the next lands, and the third is stored and filled again.
constexpr int stages = 3;
constexpr int least_run_bytes = 64;  // Of neighbouring cells that a copy moves together.
constexpr int most_steps = 64;
constexpr int most_rows = 64;
constexpr int64_t shortest_walk = 24;
constexpr int small_blocks_a_multiprocessor = 4;
// Down columns, a thread for each coalesces, and this many hide their own latency.
constexpr int64_t enough_columns_a_multiprocessor = 512;

static_assert(shortest_walk > furthest_look_back);

// A tile serves an array's first stream in each walk, or its second, and so on.
using TileKey = std::pair<std::string, int64_t>;

TileKey key_of(const RowWalk& walk, const WalkStream& stream) {
  return {stream.array.name, std::count_if(walk.streams.data(), &stream, [&](const auto& it) {
            return it.array == stream.array;
          })};
}

std::map<TileKey, Var> staged_arrays(const WalkPlan& plan) {
  std::map<TileKey, Var> arrays;
  for (const RowWalk& walk : plan.walks) {
    for (const WalkStream& it : walk.streams) arrays.emplace(key_of(walk, it), it.array);
  }
  return arrays;
}

struct TileShape {
  int rows = 0, steps = 0;
};

// The longest tiles that fit for few rows, and the tallest for many.
std::optional<TileShape> shape_for(const WalkPlan& plan, bool has_few_rows, const Target& target) {
  int cell_bytes = 0;
  int widest = 4;
  for (const auto& [key, array] : staged_arrays(plan)) {
    cell_bytes += array.type.element_bytes();
    widest = std::max(widest, array.type.element_bytes());
  }
  const int least = least_run_bytes / widest;
  for (int side = has_few_rows ? most_steps : most_rows; side * least >= movers; side /= 2) {
    const TileShape shape = has_few_rows ? TileShape{least, side} : TileShape{side, least};
    if (stages * shape.rows * (shape.steps + 1) * cell_bytes <= target.static_shared_bytes)
      return shape;
  }
  return {};
}

class RecurrenceStager {
 public:
  RecurrenceStager(const WalkPlan& plan, TileShape shape, KernelSite& site)
      : plan_(plan), shape_(shape), site_(site) {}

  Stmt run(const std::string& role) {
    Block body;
    for (const auto& [key, array] : staged_arrays(plan_)) {
      const Var tile = names_.derived(array, "tile", array_of(array.type.scalar, 3));
      tiles_.emplace(key, tile);
      // An odd pitch keeps the walkers on different banks.
      body.push_back(
          make(Allocate{tile, {int_constant(stages), rows_, steps_ + 1}, Memory::Shared}));
    }
    append(body, {declare(thread_, grid_query(GridValue::ThreadIndex, 0)),
                  declare(mover_, thread_ - walkers_),
                  declare(row_loop_.counter, blocks_.counter + Expr(thread_)),
                  declare(is_walker_,
                          all_of({less(thread_, rows_), less(row_loop_.counter, row_loop_.end)}))});
    append(body, row_code());

    Nest nest{site_.nest.loops, body};
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    nest.loops.back() = blocks_;
    Kernel kernel = site_.kernel;
    kernel.label = site_.label_for(role);
    kernel.summary = fmt::format(
        "A thread walks each of {} rows through shared tiles, which the other warps move.",
        shape_.rows);
    kernel.body = nest.to_block();
    kernel.threads = walkers_ + movers;
    kernel.in_place.clear();
    return make(kernel, site_.location);
  }

 private:
  Block row_code() {
    Block code;
    Block pending;
    auto walk = plan_.walks.begin();
    for (const Stmt& stmt : site_.nest.body) {
      if (!stmt.as<ForLoop>()) {
        pending.push_back(stmt);
        continue;
      }
      append(pending, walk->framed.before);
      const Block step = step_of(*walk, pending);
      append(code, for_walkers(pending));
      if (contains_stmt<Store>(std::exchange(pending, {}))) code.push_back(make(Barrier{}));
      append(code, in_tiles(*walk++, step));
    }
    append(code, for_walkers(pending));
    return code;
  }

  // Variables are declared for all threads, so that they outlive the test.
  Block for_walkers(const Block& block) const {
    Block declarations;
    Block guarded;
    for (const Stmt& stmt : block) {
      const auto* it = stmt.as<Declare>();
      const bool is_harmless =
          it && (!it->value || (is_speculable(it->value) && !it->var.type.is_integer() &&
                                !uses_any(it->value, assigned_vars(guarded))));
      if (is_harmless || stmt.as<Allocate>()) {
        declarations.push_back(stmt);
      } else if (it) {
        declarations.push_back(make(Declare{it->var, constant(it->var.type, 0)}, stmt.location()));
        guarded.push_back(make(Assign{it->var, it->value}, stmt.location()));
      } else {
        guarded.push_back(stmt);
      }
    }
    if (!guarded.empty()) declarations.push_back(make(IfThenElse{is_walker_, guarded}));
    return declarations;
  }

  // One step of a walk, on tiles and variables. Those that look back are declared in `before`.
  Block step_of(const RowWalk& walk, Block& before) {
    const ForLoop& loop = walk.framed.loop;
    Block body = loop.body;
    for (const WalkStream& stream : walk.streams) {
      const Var& tile = tiles_.at(key_of(walk, stream));
      const std::vector<Expr> place = {walked_stage_, thread_, step_};
      if (!stream.is_stored) {
        body = redirect_stream(body, {stream.array, stream.subscript}, load(tile, place));
        continue;
      }
      const Var value = names_.derived(stream.array, "value", tile.type.element());
      body = redirect_stream(body, {stream.array, stream.subscript}, value);
      declare_first(body, value, stream.is_loaded ? load(tile, place) : Expr());
      body.push_back(make(Store{tile, place, value}));
      Block shifts;
      Var later = value;
      for (int64_t back = 1; back <= stream.looks_back; ++back) {
        const Var earlier = names_.derived(stream.array, fmt::format("back{}", back), value.type);
        const Expr subscript = earlier_subscript(stream, loop, back);
        const Expr first = collect_terms(substitute(subscript, {{loop.counter.name, loop.begin}}));
        before.push_back(declare(earlier, load(stream.array, {first})));
        body = redirect_stream(body, {stream.array, subscript}, earlier);
        shifts.insert(shifts.begin(), make(Assign{earlier, std::exchange(later, earlier)}));
      }
      append(body, shifts);
    }
    return body;
  }

  static void declare_first(Block& body, const Var& var, const Expr& value) {
    const auto first = std::ranges::find_if(
        body, [&](const Stmt& it) { return free_vars({it}).contains(var.name); });
    if (!value && first->as<Assign>()) {
      *first = make(Declare{var, first->as<Assign>()->value}, first->location());
    } else {
      body.insert(first, make(Declare{var, value}));
    }
  }

  // The first rounds only fill tiles, and the last only stores one.
  Block in_tiles(const RowWalk& walk, Block step) {
    const ForLoop& loop = walk.framed.loop;
    const Var first = names_.derived(loop.counter, "first", index_type);
    const Var stage = names_.fresh("stage", int_type);
    const Var count = names_.fresh("steps_here", int_type);
    step.insert(step.begin(), declare(loop.counter, first + Expr(step_)));
    const Block walking = {declare(walked_stage_, (stage + 1) % stages),
                           declare(count, minimum(loop.end - first, steps_)),
                           make(ForLoop{step_, int_constant(0), count, step, Binding::Unrolled},
                                walk.framed.location)};

    Block moving = moves(walk, first, stage, true);
    append(moving, moves(walk, first, stage, false));
    if (contains_stmt<AsyncCopy>(moving))
      append(moving, {make(AsyncCommit{}), make(AsyncWait{int_constant(stages - 2)})});
    const Expr walks = all_of({is_walker_, binary(BinaryOp::GreaterEqual, first, loop.begin)});
    const Block round = {
        make(IfThenElse{walks, walking}),
        make(IfThenElse{binary(BinaryOp::GreaterEqual, mover_, int_constant(0)), moving}),
        make(Barrier{}), make(Assign{stage, (stage + 1) % stages})};
    return {
        comment(fmt::format("Walk along {}, while the last tile is stored and a later one loaded.",
                            counter_name(loop.counter))),
        declare(stage, int_constant(0)),
        make(ForLoop{first, loop.begin - steps_ * (stages - 1), loop.end + steps_, round,
                     Binding::Serial, cast(index_type, steps_)})};
  }

  // A mover stores a cell of the stage before it fills that same cell, so no barrier parts the two.
  Block moves(const RowWalk& walk, const Var& first, const Var& stage, bool along_steps) const {
    const ForLoop& loop = walk.framed.loop;
    const std::vector<Expr> place = {stage, row_, step_};
    Block stores;
    Block loads;
    for (const WalkStream& it : walk.streams) {
      if (it.follows_steps != along_steps) continue;
      const Var& tile = tiles_.at(key_of(walk, it));
      if (it.is_stored) stores.push_back(make(Store{it.array, {it.subscript}, load(tile, place)}));
      if (it.is_loaded) {
        loads.push_back(
            copy_to_tile(tile, place, load(it.array, {it.subscript}), site_.context.target));
      }
    }
    Block code;
    if (!stores.empty()) {
      const Expr is_begun = binary(BinaryOp::GreaterEqual, loop.counter, loop.begin);
      code.push_back(for_cells(loop, first - steps_, is_begun, along_steps, stores));
    }
    if (!loads.empty())
      code.push_back(for_cells(loop, first + steps_ * (stages - 1), {}, along_steps, loads));
    return code;
  }

  Stmt for_cells(const ForLoop& loop, const Expr& first, const Expr& test, bool along_steps,
                 const Block& copies) const {
    const Expr& width = along_steps ? steps_ : rows_;
    const Var row = names_.fresh(row_loop_.counter.name, index_type);
    std::vector<Expr> tests = {less(row, row_loop_.end), less(loop.counter, loop.end)};
    if (test) tests.push_back(test);
    const Block body = {
        declare(along_steps ? row_ : step_,
                pass_ * (movers / *constant_value(width)) + mover_ / width),
        declare(along_steps ? step_ : row_, mover_ % width),
        declare(row, blocks_.counter + Expr(row_)), declare(loop.counter, first + Expr(step_)),
        make(IfThenElse{all_of(tests), substitute(copies, {{row_loop_.counter.name, row}})})};
    return unrolled(pass_, named_constant("passes", shape_.rows * shape_.steps / movers), body);
  }

  const WalkPlan& plan_;
  const TileShape shape_;
  KernelSite& site_;
  Names& names_ = site_.names;
  const int lanes_ = site_.context.target.warp_lanes;
  const int walkers_ = (shape_.rows + lanes_ - 1) / lanes_ * lanes_;
  const Expr rows_ = named_constant("tile_rows", shape_.rows);
  const Expr steps_ = named_constant("tile_steps", shape_.steps);
  const ForLoop row_loop_ = site_.nest.loops.back();
  const ForLoop blocks_ = on_blocks(row_loop_, rows_, names_);
  const Var thread_ = names_.fresh("thread", int_type);
  const Var mover_ = names_.fresh("mover", int_type);
  const Var is_walker_ = names_.fresh("is_walker", bool_type);
  const Var walked_stage_ = names_.fresh("walked", int_type);
  const Var pass_ = names_.fresh("pass", int_type);
  const Var row_ = names_.fresh("row", int_type);
  const Var step_ = names_.fresh("step", int_type);
  std::map<TileKey, Var> tiles_;
};

// Whether the walks are long enough to stage, and may be.
Expr can_stage(const WalkPlan& plan, const KernelSite& site, int rows) {
  std::vector<Expr> tests = plan.tests;
  for (const RowWalk& walk : plan.walks) {
    const Expr test = at_least(collect_terms(trip_count(walk.framed.loop)), shortest_walk);
    if (std::ranges::count(tests, test) == 0) tests.push_back(test);
  }
  // A short inner loop over rows would leave most of each of many blocks idle.
  if (site.nest.loops.size() > 1)
    tests.push_back(at_least(trip_count(site.nest.loops.back()), rows));
  for (const Expr& it : site.kernel.in_place)
    tests.push_back(binary(BinaryOp::NotEqual, input_of(it), output_of(it)));
  return simplify(all_of(tests));
}

Block stage_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Elements) return site.unchanged();
  const auto plan = plan_walks(site.nest);
  if (!plan) return site.unchanged();
  const Target& target = site.context.target;
  const auto small = shape_for(*plan, true, target);
  const auto large = shape_for(*plan, false, target);
  if (!small || !large) {
    site.decline("no shared tiles for the recurrence: it walks too many arrays");
    return site.unchanged();
  }
  Expr is_staged = can_stage(*plan, site, small->rows);
  if (evaluate(is_staged) == 0) return site.unchanged();
  site.remark("a recurrence walks through shared tiles");

  const auto has_rows = [&](int64_t each) {
    return at_least(iteration_count(site.nest), each * target.multiprocessors);
  };
  Block staged = {RecurrenceStager(*plan, *small, site).run("few_walks")};
  const bool is_scattered = std::ranges::any_of(plan->walks, [](const RowWalk& walk) {
    return std::ranges::any_of(walk.streams, &WalkStream::follows_steps);
  });
  if (is_scattered) {
    staged = either(has_rows(int64_t{small->rows} * small_blocks_a_multiprocessor),
                    {RecurrenceStager(*plan, *large, site).run("many_walks")}, staged);
  } else {
    is_staged = all_of({is_staged, less(iteration_count(site.nest),
                                        constant(index_type, enough_columns_a_multiprocessor *
                                                                 target.multiprocessors))});
  }
  return either(is_staged, staged, site.unchanged());
}

}  // namespace

Program stage_recurrences(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, stage_in_kernel);
}

}  // namespace heddle
