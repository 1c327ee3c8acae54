#include "generator/gpu/tile/coalesce_async_copies.h"

#include <algorithm>

#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/tile/axis_shares.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/tile_source.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The variable that numbers the block's threads, if the kernel has one.
Expr thread_in(const Block& body) {
  const Expr number = cast(int_type, grid_query(GridValue::ThreadIndex, 0));
  Expr thread = number;
  visit_stmts(body, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    if (it && it->value == number && thread == number) thread = it->var;
  });
  return thread;
}

class Coalescer {
 public:
  Coalescer(Nest points, const Stream& stream, KernelSite& site)
      : points_(std::move(points)), stream_(stream), site_(site) {}

  // What the copies need before `outer` goes to `setup`.
  Block run(const ForLoop* outer, Block& setup) {
    const bool is_whole = is_fixed(points_);
    if (is_whole) source_ = TileSource::of(points_, outer);
    if (!source_ || stream_.layout.offsets.size() > 2)
      return without_pointer(is_whole, outer, setup);
    const Expr is_wide = declare_width(setup);
    std::vector<Expr> first = first_point(stream_.layout, threads_);
    for (size_t at = 0; is_wide && at < first.size(); ++at) {
      const Expr other = first_point(wide_layout(), threads_)[at];
      if (other != first[at]) first[at] = select(is_wide, other, first[at]);
    }
    const Var& array = source_->array();
    const Var from = names_.derived(array, "from", pointer_to(array.type.scalar, true));
    setup.push_back(declare(from, address(array, {source_->start(first)})));
    const Block singly = from_pointer(from, false);
    Block code = asynchronous(singly, false);
    if (is_wide) {
      const Block runs = run_cells() == 1 ? singly : from_pointer(from, true);
      code = {make(IfThenElse{is_wide, asynchronous(runs, true), code})};
    }
    const Expr next = source_->tile_stride();
    if (evaluate(next) != 0) code.push_back(make(Assign{from, address(from, {next})}));
    return code;
  }

 private:
  int packed() const {
    return stream_.tile.type.element_bytes() / stream_.array.type.element_bytes();
  }
  int run_cells() const { return stream_.width / packed(); }  // Of the tile, in a wide copy.

  // Null if no copy is wide.
  Expr declare_width(Block& setup) const {
    const Expr test =
        source_ && stream_.width > 1 ? source_->has_vectors(stream_.width, packed()) : Expr();
    if (!test) return {};
    const Var is_wide = names_.derived(stream_.array, "is_wide", bool_type);
    setup.push_back(declare(is_wide, test));
    return is_wide;
  }

  Layout wide_layout() const {
    Layout layout = stream_.layout;
    if (run_cells() == 1) return layout;
    const Expr runs = points_.loops.back().end / run_cells();
    const Expr across = *evaluate(runs) <= *evaluate(threads_.count) ? runs : threads_.count;
    layout.lanes.front().extent = across;
    layout.lanes.front().stride = int_constant(run_cells());
    layout.lanes.back().extent = threads_.count / across;
    return layout;
  }

  Block without_pointer(bool is_whole, const ForLoop* outer, Block& setup) const {
    // Only some lanes of a warp may have a cell of a tile that is not whole.
    const bool has_gaps = !is_whole || contains_stmt<IfThenElse>(points_.body);
    const auto* store = points_.body.size() == 1 ? points_.body.front().as<Store>() : nullptr;
    if (!has_gaps && stream_.layout.offsets.size() == 2 && store && has_digits(store->value)) {
      const SharedFill fill = with_axis_shares(points_, outer, stream_.layout, threads_,
                                               site_.context.target.warp_lanes, names_);
      append(setup, fill.setup);
      return asynchronous(fill.code, false);
    }
    if (has_gaps || stream_.layout.offsets.size() <= 2) {
      const bool is_plain = has_gaps && site_.context.target.async_copies.land_in_a_row;
      const Block body = is_plain ? points_.body : asynchronous(points_.body, false);
      return on_threads({points_.loops, body}, stream_.layout, threads_, names_);
    }
    const Expr is_wide = declare_width(setup);
    Block code = in_order_of_places(false);
    return is_wide ? Block{make(IfThenElse{is_wide, in_order_of_places(true), code})} : code;
  }

  Block from_pointer(const Var& from, bool is_wide) const {
    const Layout layout = is_wide ? wide_layout() : stream_.layout;
    const std::vector<Expr> first = first_point(layout, threads_);
    const Expr offset = source_->offset(first, is_wide);
    Substitution point;
    for (size_t at = 0; at < first.size(); ++at) {
      const Var& pass = points_.loops[at].counter;
      point[pass.name] = first[at] + pass;
    }
    const Block copy = rewrite_exprs(substitute(points_.body, point), [&](const Expr& it) {
      if (it.as<Load>()) return load(from, {offset});
      return it.as<Address>() ? address(from, {offset}) : it;
    });
    return in_passes({points_.loops, copy}, layout);
  }

  // For a warp's copies to land in a row, each takes the cell that the layout puts in its place.
  Block in_order_of_places(bool is_wide) const {
    const Layout& layout = stream_.layout;
    const Digits inner(layout.offsets.begin(), layout.offsets.end() - 1);
    const int cells = is_wide ? run_cells() : 1;
    const Var pass = names_.fresh("pass", int_type);
    const Var line = names_.fresh("line", int_type);
    const Var place = names_.fresh("place", int_type);
    const Var source = names_.fresh("source", int_type);
    const Expr number = (pass * threads_.count + threads_.number) * cells;
    Block body = {declare(line, number / count_of(inner)), declare(place, number % count_of(inner)),
                  declare(source, layout.swizzle.moved(line, place))};
    auto loop = points_.loops.rbegin();
    for (const Digit& it : layout.lanes) {
      body.push_back(
          declare((loop++)->counter, coordinate_of({layout.offsets.back()}, line, it.axis) +
                                         coordinate_of(inner, source, it.axis)));
    }
    append(body, points_.body);
    body.back() = make(Store{stream_.tile, {line, place}, body.back().as<Store>()->value});
    const Expr passes = count_of(layout.offsets) / threads_.count / cells;
    return asynchronous({unrolled(pass, passes, body)}, is_wide);
  }

  Block asynchronous(const Block& copies, bool is_wide) const {
    const std::vector<Stream>& streams = site_.kernel.plan->streams;
    return rewrite_stmts(copies, [&](const Stmt& stmt) -> Block {
      const auto* store = stmt.as<Store>();
      if (!store) return {stmt};
      const auto stream = std::ranges::find(streams, store->array, &Stream::tile);
      if (stream == streams.end() || !(is_wide || stream->is_async)) return {stmt};
      const Expr to = address(store->array, store->subscripts);
      const auto helper = [&](Intrinsic callee, std::vector<Expr> arguments,
                              std::vector<Expr> sizes = {}) -> Block {
        arguments.insert(arguments.begin(), to);
        return {make(Evaluate{call(void_type, callee, arguments, std::move(sizes))})};
      };
      if (const auto* it = store->value.as<Load>()) {
        const Expr from = address(it->array, it->subscripts);
        if (!is_wide) return {make(AsyncCopy{to, from})};
        return helper(Intrinsic::CopyVectorAsync, {from}, {int_constant(stream_.width)});
      }
      if (is_wide)
        return helper(Intrinsic::CopyWordAsync, {store->value.as<Call>()->arguments.front()});
      const auto it = as_guarded_load(store->value);
      if (!it) return {stmt};
      return helper(Intrinsic::CopyAsyncOrFill,
                    {it->exists, address(it->cell.array, it->cell.subscripts), it->fill});
    });
  }

  const Nest points_;
  const Stream& stream_;
  KernelSite& site_;
  Names& names_ = site_.names;
  const Threads threads_ =
      threads_from(stream_.first_thread, thread_in(site_.kernel.body), site_.kernel);
  std::optional<TileSource> source_;
};

// `block` is the body of `outer`, if that is set, and `setup` then comes before that loop.
Block coalesce(const Block& block, const ForLoop* outer, Block& setup, KernelSite& site) {
  Block code;
  for (const Stmt& stmt : block) {
    const Nest points = points_in(stmt);
    const VarSet filled = stored_arrays(points.loops.empty() ? Block() : points.body);
    const std::vector<Stream>& streams = site.kernel.plan->streams;
    const auto stream = std::ranges::find_if(
        streams, [&](const Stream& it) { return filled.contains(it.tile.name); });
    if (stream != streams.end()) {
      append(code, Coalescer(points, *stream, site).run(outer, outer ? setup : code));
      continue;
    }
    const auto* loop = stmt.as<ForLoop>();
    const bool walks = loop && loop->binding == Binding::Serial && !exits_early(loop->body);
    code.push_back(map_bodies(stmt, [&](const Block& body) {
      return coalesce(body, walks ? loop : nullptr, code, site);
    }));
  }
  return code;
}

}  // namespace

Program coalesce_async_copies(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    if (streams_by(Route::Shared, site.kernel).empty()) return site.unchanged();
    Block unused;
    return {site.with_body(coalesce(site.kernel.body, nullptr, unused, site))};
  });
}

}  // namespace heddle
