#include "generator/gpu/tile/stage_recurrences.h"

#include <fmt/core.h>

#include <utility>

#include "generator/analysis/cells.h"
#include "generator/analysis/dependences.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/normalize/invariance.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

class RecurrenceStager {
 public:
  explicit RecurrenceStager(KernelSite& site) : site_(site) {}

  Block run() const {
    const Expr thread = stage_.thread();
    Nest nest{site_.nest.loops, stage_.declarations()};
    append(nest.body,
           {declare(rows_.counter, blocks_.counter + thread),
            declare(is_walker_, all_of({less(thread, height_), less(rows_.counter, rows_.end)}))});
    Block pending;
    for (const Stmt& stmt : site_.nest.body) {
      if (!stmt.as<ForLoop>()) {
        pending.push_back(stmt);
        continue;
      }
      const Block walk = in_tiles(*stmt.as<ForLoop>(), stmt.location(), pending);
      append(nest.body, for_walkers(std::exchange(pending, {})));
      append(nest.body, walk);
    }
    append(nest.body, for_walkers(pending));
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    nest.loops.back() = blocks_;
    return {site_.with_body(nest.to_block())};
  }

 private:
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
  Block step_of(const ForLoop& loop, const Coordinates& point, Block& before) const {
    Block body = loop.body;
    for (const Stream& stream : stage_.streams()) {
      if (stream.at != plan_.axis_of(loop.counter)) continue;
      if (!stream.is_stored) {
        body = through_tile(body, stream, point);
        continue;
      }
      const std::vector<Expr> place = place_in_tile(stream, point);
      const Var value = names_.derived(stream.array, "value", stream.tile.type.element());
      body = with_cell_in_variable(body, {stream.array, {stream.subscript}}, value,
                                   stream.is_loaded ? load(stream.tile, place) : Expr());
      body.push_back(make(Store{stream.tile, place, value}));
      Block shifts;
      Var later = value;
      for (int back = 1; back <= stream.looks_back; ++back) {
        const Var earlier = names_.derived(stream.array, fmt::format("back{}", back), value.type);
        const auto behind = [&](const Expr& step) {
          return collect_terms(substitute(stream.subscript, {{loop.counter.name, step - back}}));
        };
        before.push_back(declare(earlier, load(stream.array, {behind(loop.begin)})));
        body = redirect_cell(body, {stream.array, {behind(loop.counter)}}, earlier);
        shifts.insert(shifts.begin(), make(Assign{earlier, std::exchange(later, earlier)}));
      }
      append(body, shifts);
    }
    return body;
  }

  Block in_tiles(const ForLoop& loop, const SourceLocation& location, Block& before) const {
    const int axis = plan_.axis_of(loop.counter);
    const Expr length = plan_.layout.extent(axis);
    const Var first = names_.derived(loop.counter, "first", index_type);
    const Var step = names_.fresh("step", int_type);
    const Var count = names_.fresh("steps_here", int_type);
    const Windows windows = {
        {row_axis_,
         {rows_.counter, names_.fresh("row", int_type), blocks_.counter, height_, rows_.end}},
        {axis, {loop.counter, step, first, length, loop.end}}};
    Block walk = {declare(loop.counter, first + Expr(step))};
    append(walk, step_of(loop, {{row_axis_, stage_.thread()}, {axis, step}}, before));
    walk = {declare(count, minimum(loop.end - first, length)),
            make(ForLoop{step, int_constant(0), count, walk, Binding::Unrolled}, location)};
    Block round = stage_.fill(axis, windows);
    round.push_back(make(IfThenElse{is_walker_, walk}));
    append(round, stage_.drain(axis, windows));
    return {comment(fmt::format("Walk along {}, a tile at a time.", counter_name(loop.counter))),
            make(ForLoop{first, loop.begin, loop.end, round, Binding::Serial,
                         cast(index_type, length)})};
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const Stage stage_{site_};
  const ForLoop rows_ = site_.nest.loops.back();
  const int row_axis_ = plan_.axis_of(rows_.counter);
  const Expr height_ = plan_.layout.extent(row_axis_);
  const ForLoop blocks_ = on_blocks(rows_, height_, names_);
  const Var is_walker_ = names_.fresh("is_walker", bool_type);
};

}  // namespace

Program stage_recurrences(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const std::vector<Stream> streams = streams_by(Route::Shared, site.kernel);
    const bool has_movers = !streams.empty() && streams.front().first_thread > 0;
    return has_movers ? RecurrenceStager(site).run() : site.unchanged();
  });
}

}  // namespace heddle
