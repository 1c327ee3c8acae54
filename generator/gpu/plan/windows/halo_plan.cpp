#include "generator/gpu/plan/windows/halo_plan.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/certain_cells.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/plan/registers.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/windows/halos.h"
#include "generator/gpu/plan/windows/lines.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

// A thread's results, the block's threads, and its room for a side of a window of run-time length.
struct BlockShape {
  int results = 0, across = 0, rows = 0, room = 0;
  int most_bytes = most_halo_bytes;
};

class HaloPlanner {
 public:
  HaloPlanner(const Nest& nest, const std::vector<Halo>& halos, BlockShape shape, Names& names,
              const Target& target)
      : plan(plan_over(nest)), nest_(nest), shape_(shape), target_(target), names_(names) {
    plan.layout.then(&Layout::registers, column_axis_, results_)
        .then(&Layout::lanes, column_axis_, named_constant("threads_across", shape.across));
    if (is_square()) plan.layout.then(&Layout::lanes, column_axis_ - 1, rows_);
    for (const ForLoop& loop : stmts_in<ForLoop>(nest.body))
      add_conjuncts(at_most(1, Polynomial(trip_count(loop))), tests);
    for (const Halo& halo : halos) {
      const Expr cells = capacity(halo.cells, columns_);
      add_tile({.array = halo.array, .subscript = halo.corner.to_expr(), .is_loaded = true}, cells,
               is_square() ? capacity(halo.rows, rows_) : Expr());
    }
    stage_last_store();
    const int least = is_square() ? short_halo_square : short_halo_line;
    tests.push_back(less(named_constant("short_row_cells", least), trip_count(nest.loops.back())));
  }

  Plan plan;
  std::vector<Expr> tests;  // For the launcher.
  int64_t bytes = 0;

 private:
  bool is_square() const { return shape_.rows > 1; }

  // Of a tile with so many results along the side.
  Expr capacity(const HaloSide& side, const Expr& results) {
    const Expr steps = named_constant("longest_window", shape_.room);
    const auto known = side.extent.as_constant();
    if (known) return simplify(results * side.stride + std::max<int64_t>(*known - side.stride, 0));
    const Expr room = simplify(steps * side.stride);
    add_conjuncts(binary(BinaryOp::LessEqual, side.extent.to_expr(), cast(index_type, room)),
                  tests);
    return simplify((results + steps) * side.stride);
  }

  void add_tile(Stream stream, const Expr& cells, const Expr& rows) {
    const Expr threads = named_constant("threads", shape_.across * shape_.rows);
    give_tile(stream, rows ? 2 : 1, names_);
    stream.at = column_axis_;
    stream.is_async = stream.is_loaded && copies_anywhere(stream.array.type, target_);
    stream.layout.then(&Layout::offsets, column_axis_, cells);
    if (rows) {
      stream.layout.then(&Layout::offsets, column_axis_ - 1, rows);
      stream.layout.lanes =
          lanes_along(column_axis_, named_constant("copying_lanes", halo_copying_lanes),
                      column_axis_ - 1, threads);
    } else {
      stream.layout.then(&Layout::lanes, column_axis_, threads);
    }
    bytes += *evaluate(count_of(stream.layout.offsets)) * stream.array.type.element_bytes();
    plan.streams.push_back(stream);
  }

  // A thread's own results lie side by side, so its stores would not coalesce. One that nothing
  // follows can wait.
  void stage_last_store() {
    const std::vector<Access> accesses = accesses_in(nest_.to_block());
    const Access& last = accesses.back();
    if (!last.is_write || stride_along(last, nest_.loops.back().counter) != 1 ||
        !always_stores(nest_.body, last) ||
        std::ranges::count(accesses_to(last.array, accesses), true, &Access::is_write) > 1)
      return;
    add_tile({.array = last.array, .subscript = last.subscript, .is_stored = true}, columns_,
             is_square() ? rows_ : Expr());
  }

  const Nest& nest_;
  const BlockShape shape_;
  const Target& target_;
  Names& names_;
  const int column_axis_ = static_cast<int>(nest_.loops.size()) - 1;
  const Expr results_ = named_constant("thread_columns", shape_.results);
  const Expr rows_ = named_constant("tile_rows", shape_.rows);
  const Expr columns_ = named_constant("tile_columns", shape_.across* shape_.results);
};

// From the most wanted.
std::vector<BlockShape> shapes_for(const std::vector<Halo>& halos, const Nest& nest,
                                   const Tuning& tuning) {
  const auto is_one_row = [](const Halo& it) { return it.rows.extent == 1; };
  const auto is_dense = [](const Halo& it) { return it.cells.stride == 1; };
  const bool is_line = std::ranges::all_of(halos, is_one_row);
  const bool is_light = std::ranges::all_of(halos, is_dense) && !is_heavy(nest.body);
  const int usual_results = is_light ? light_halo_results : halo_results;
  const int results = tuning.thread_columns > 0 ? tuning.thread_columns : usual_results;
  std::vector<BlockShape> shapes;
  if (is_line) {
    const int threads = tuning.threads > 0 ? tuning.threads : halo_line_threads;
    for (int room = longest_halo_line; room >= least_halo_line; room /= 2)
      shapes.push_back({results, threads, 1, room, halo_line_bytes});
    shapes.push_back({results, threads, 1, least_halo_line});
    return shapes;
  }
  for (int room = longest_halo_side; room >= least_halo_side; room /= 2) {
    for (const int usual : {halo_square_block, halo_square_block / 2}) {
      const int threads = tuning.threads > 0 ? tuning.threads : usual;
      shapes.push_back({results, halo_square_threads, threads / halo_square_threads, room});
    }
  }
  return shapes;
}

bool wants_halos(const Nest& nest) {
  const auto is_long = [&](const WindowLoop& it) {
    return it.axis + 1 == nest.loops.size() && it.overlaps && !is_short_window(it.loop);
  };
  return nest.is_rectangular() && std::ranges::any_of(window_loops(nest), is_long) &&
         can_run_in_step(nest, nest.loops.size() - 1);
}

}  // namespace

Offer offer_halos(const Nest& nest, const KernelSite& site) {
  if (!has_only_own_loops(nest) || !wants_halos(nest)) return {};
  const std::vector<Halo> halos = halos_of(nest);
  const VarSet changing = changing_arrays(nest.body, site.kernel.in_place);
  const auto changes = [&](const Halo& it) { return changing.contains(it.array.name); };
  if (halos.empty() || std::ranges::any_of(halos, changes))
    return {.refusal = "no tile with a halo: the window is not a box of cells that stay unchanged"};
  for (const BlockShape shape : shapes_for(halos, nest, site.context.tuning)) {
    Names names = site.names;
    const HaloPlanner planner(nest, halos, shape, names, site.context.target);
    if (planner.bytes > shape.most_bytes) continue;
    site.names = names;
    Candidate it = candidate_over(nest, RootOperation::Stencil);
    it.plan = planner.plan;
    it.threads = shape.across * shape.rows;
    it.when = simplify(all_of(planner.tests));
    it.label = "halo_tiles";
    it.summary = "A block stages its results' windows, and a thread slides along a few of them.";
    it.remarks = {"windows pass through shared tiles with halos"};
    return {{it}};
  }
  return {.refusal = "no tile with a halo: it would not fit in shared memory"};
}

}  // namespace heddle
