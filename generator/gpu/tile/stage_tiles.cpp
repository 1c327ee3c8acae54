#include "generator/gpu/tile/stage_tiles.h"

#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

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
    const Block work = stage_.for_points(plan_.layout, windows_, body_in_tiles());
    append(nest.body, stage_.fill(no_axis, windows_));
    nest.body.push_back(comment("Run the body on the tiles."));
    append(nest.body, work);
    append(nest.body, stage_.drain(no_axis, windows_));
    launcher.push_back(site_.with_body(nest.to_block()));
    return launcher;
  }

 private:
  bool is_parallel(const Digit& side) const {
    return std::cmp_less(side.axis, site_.nest.loops.size());
  }

  // Gives the loop over the tiles. With two sides, blocks run first along the one with fewer, so
  // that lines which two tiles share are still cached: 90% of copy speed in place of 75%, for rows
  // of 255 floats.
  ForLoop find_corner(bool is_whole_grid, Block& launcher, Block& body) {
    Digits sides(shape_.rbegin(), shape_.rend());
    std::erase_if(sides, [&](const Digit& it) { return !is_parallel(it); });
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
    if (evaluate(side.extent)) {
      window.end = loop.end;
      return;
    }
    const Var count = names_.derived(loop.counter, "count", int_type);
    body.push_back(declare(count, minimum(side.extent, loop.end - first)));
    window.count = count;
  }

  Block through_tiles(Block code) const {
    for (const Stream& stream : stage_.streams())
      code = through_tile(code, stream, locals_of(windows_));
    return code;
  }

  // Sweeps that the tiles span count their coordinate. Other code finds its cells in place.
  Block body_in_tiles() {
    const Digit& along = shape_.front();
    if (is_parallel(along)) return through_tiles(site_.nest.body);
    const Var& counter = plan_.axes[along.axis];
    const Var local = names_.derived(counter, "local", int_type);
    const Var start = names_.fresh("start", int_type);
    const Expr row = windows_[shape_.back().axis].local * shape_.back().pitch;
    Block body = {declare(start, row)};
    for (const Stmt& stmt : site_.nest.body) {
      const ForLoop* sweep = as_sweep(stmt);
      if (!sweep) {
        body.push_back(stmt);
        continue;
      }
      windows_[along.axis] = {counter, local, sweep->begin, along.extent};
      Block step = {declare(counter, sweep->begin + local)};
      append(step, rewrite_exprs(through_tiles(sweep->body),
                                 [&](const Expr& it) { return it == row ? Expr(start) : it; }));
      body.push_back(make(ForLoop{local, int_constant(0), along.extent, step}, stmt.location()));
    }
    return in_sequence(body);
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
