#include "generator/gpu/tile/stage_tiles.h"

#include <ranges>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/staged_lines.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Loops of run-time length are short here, and mostly index tiles.
Block counting_in_ints(const Block& body, Names& names) {
  const VarSet own = declared_vars(body);
  return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || evaluate(loop->end) || uses_any(loop->end, own)) return {stmt};
    const auto begin = evaluate(loop->begin);
    if (!begin || *begin != static_cast<int16_t>(*begin)) return {stmt};
    const Var counter = names.fresh(stem_of(loop->counter.name), int_type);
    const Block step =
        substitute(loop->body, {{loop->counter.name, cast(loop->counter.type, counter)}});
    return {make(ForLoop{counter, int_constant(*begin), simplify(cast(int_type, loop->end)), step,
                         loop->binding},
                 stmt.location())};
  });
}

class TileStager {
 public:
  explicit TileStager(KernelSite& site) : site_(site) {}

  Block run() {
    Block launcher;
    Nest nest;
    for (const ForLoop& loop : site_.nest.loops) {
      if (digits_along(shape_, plan_.axis_of(loop.counter)).empty()) nest.loops.push_back(loop);
    }
    nest.body = stage_.declarations();
    const ForLoop tiles = find_corner(nest.loops.empty(), launcher, nest.body);
    nest.loops.push_back(tiles);
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    append(nest.body, stage_.streams().front().record ? through_lines() : through_cells());
    launcher.push_back(site_.with_body(nest.to_block()));
    return launcher;
  }

 private:
  // Gives the loop over the tiles. With two sides, blocks run first along the one with fewer, so
  // that lines which two tiles share are still cached: 90% of copy speed in place of 75%, for rows
  // of 255 floats.
  ForLoop find_corner(bool is_whole_grid, Block& launcher, Block& body) {
    Digits sides(shape_.rbegin(), shape_.rend());
    const auto tiles_along = [&](const Digit& side) {
      return tiles_in(trip_count(site_.nest.loops[side.axis]), side.extent);
    };
    const Var tile = names_.fresh("tile", index_type);
    const Expr number = is_whole_grid ? grid_query(GridValue::BlockIndex, 0) : tile;
    if (sides.size() == 1) {
      open_window(sides[0], number, body);
      return {tile, index_constant(0), tiles_along(sides[0])};
    }
    std::vector<Expr> counts;
    for (const Digit& side : sides) {
      const Var count = names_.derived(plan_.axes[side.axis], "blocks", unsigned_type);
      launcher.push_back(declare(count, tiles_along(side)));
      counts.emplace_back(count);
    }
    const Expr own = cast(unsigned_type, number);
    const Var leads = names_.derived(plan_.axes[sides[0].axis], "leads", bool_type);
    const Var fewer = names_.fresh("leading_blocks", unsigned_type);
    append(body, {declare(leads, binary(BinaryOp::LessEqual, counts[0], counts[1])),
                  declare(fewer, select(leads, counts[0], counts[1]))});
    const Var fast = names_.fresh("fast", unsigned_type);
    const Var slow = names_.fresh("slow", unsigned_type);
    append(body, {declare(fast, own % fewer), declare(slow, own / fewer)});
    open_window(sides[0], select(leads, fast, slow), body);
    open_window(sides[1], select(leads, slow, fast), body);
    return {tile, index_constant(0), cast(index_type, counts[0]) * counts[1]};
  }

  void open_window(const Digit& side, const Expr& position, Block& body) {
    const ForLoop& loop = site_.nest.loops[side.axis];
    const Var first = names_.derived(loop.counter, "first", index_type);
    Window& window = windows_[side.axis] = {
        loop.counter, names_.derived(loop.counter, "local", int_type), first, side.extent};
    body.push_back(declare(first, loop.begin + cast(index_type, position) * side.extent));
    const bool is_fixed = evaluate(side.extent).has_value();
    if (is_fixed) window.end = loop.end;
    if (is_fixed && !stage_.streams().front().record) return;
    const Var count = names_.derived(loop.counter, "count", int_type);
    body.push_back(declare(count, minimum(side.extent, loop.end - first)));
    window.count = count;
    window.end = {};
  }

  Block on_tiles(const Windows& windows, const Block& body) const {
    Block code = {comment("Run the body on the tiles.")};
    append(code, stage_.for_points(plan_.layout, windows, body));
    return code;
  }

  Block through_cells() const {
    Block body = site_.nest.body;
    for (const Stream& stream : stage_.streams())
      body = through_tile(body, stream, locals_of(windows_));
    const Block work = on_tiles(windows_, body);
    Block code = stage_.fill(no_axis, windows_);
    append(code, work);
    append(code, stage_.drain(no_axis, windows_));
    return code;
  }

  Block through_lines() const {
    std::vector<StagedLines> tiles;
    Block code;
    for (const Stream& stream : stage_.streams())
      append(code, tiles.emplace_back(stream, windows_, site_).prepare());
    for (const StagedLines& it : tiles) append(code, it.fill());
    Block body = in_sequence(site_.nest.body);
    for (const StagedLines& it : std::views::reverse(tiles)) body = it.through_tile(body);
    body = counting_in_ints(body, names_);
    Windows windows = windows_;
    // With a thread for each record, a test takes the place of the loop.
    const Digit& side = shape_.front();
    if (side.extent == count_of(plan_.layout.lanes) && !exits_early(body)) {
      windows[side.axis].count = side.extent;
      windows[side.axis].end = site_.nest.loops[side.axis].end;
    }
    append(code, on_tiles(windows, body));
    for (const StagedLines& it : tiles) append(code, it.drain());
    return code;
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const Stage stage_{site_};
  const Digits shape_ = stage_.streams().front().layout.offsets;  // All the tiles have one.
  Windows windows_;
};

}  // namespace

Program stage_tiles(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const std::vector<Stream> streams = streams_by(Route::Shared, site.kernel);
    const bool is_staged = !streams.empty() && streams.front().at == no_axis;
    return is_staged ? TileStager(site).run() : site.unchanged();
  });
}

}  // namespace heddle
