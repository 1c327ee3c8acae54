#include "generator/gpu/tile/stage.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/gpu/tile/axis_shares.h"
#include "generator/gpu/tile/builders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// What the slowest digit of a tile's offsets counts is a line, and the others lie within one.
Digits within_line(const Layout& layout) {
  return {layout.offsets.begin(), layout.offsets.end() - 1};
}

}  // namespace

Expr Window::iteration_at(const Expr& coordinate) const {
  return simplify(first + (last ? minimum(coordinate, last) : coordinate) * steps);
}

Coordinates locals_of(const Windows& windows) {
  Coordinates point;
  for (const auto& [axis, window] : windows) point[axis] = window.local;
  return point;
}

std::vector<Stream> streams_by(Route route, const Kernel& kernel) {
  std::vector<Stream> streams = kernel.plan ? kernel.plan->streams : std::vector<Stream>();
  std::erase_if(streams, [&](const Stream& it) { return it.route != route; });
  return streams;
}

Stmt allocate_tile(const Stream& stream) {
  const Digit& line = stream.layout.offsets.back();
  std::vector<Expr> extents = {line.extent};
  if (stream.capacity > 0) {
    extents = {named_constant(stem_of(stream.array.name) + "_cells",
                              int64_t{stream.capacity} * (stream.is_masked ? 2 : 1))};
  } else if (stream.layout.offsets.size() > 1) {
    extents.push_back(line.pitch ? line.pitch : count_of(within_line(stream.layout)));
  }
  return make(Allocate{stream.tile, extents, Memory::Shared});
}

std::vector<Expr> place_in_tile(const Stream& stream, const Coordinates& point) {
  const Digits& offsets = stream.layout.offsets;
  std::vector<Expr> coordinates(point.rbegin()->first + 1);
  for (const auto& [axis, coordinate] : point) coordinates[axis] = coordinate;
  const Expr line = number_of({offsets.back()}, coordinates);
  if (offsets.size() == 1) return {line};
  const Digits inner = within_line(stream.layout);
  if (const Digit& lines = offsets.back(); !digits_along(inner, lines.axis).empty())
    coordinates[lines.axis] = coordinates[lines.axis] % lines.stride;
  return {line, stream.layout.swizzle.moved(line, number_of(inner, coordinates))};
}

Block through_tile(const Block& block, const Stream& stream, const Coordinates& point) {
  return redirect_cell(block, {stream.array, {stream.subscript}},
                       load(stream.tile, place_in_tile(stream, point)));
}

Stage::Stage(KernelSite& site, const char* thread)
    : site_(site),
      streams_(streams_by(Route::Shared, site.kernel)),
      thread_(site.names.fresh(thread, int_type)) {}

Block Stage::declarations() const {
  Block code;
  for (const Stream& stream : streams_) {
    if (&*std::ranges::find(streams_, stream.tile, &Stream::tile) == &stream)
      code.push_back(allocate_tile(stream));
  }
  code.push_back(declare(thread_, grid_query(GridValue::ThreadIndex, 0)));
  return code;
}

Block Stage::fill(int at, const Windows& windows) const { return move_all(at, windows, true); }
Block Stage::drain(int at, const Windows& windows) const { return move_all(at, windows, false); }

Block Stage::compute(const Stream& stream, const Windows& windows, const Expr& value) const {
  const Stmt store = make(Store{stream.tile, place_in_tile(stream, locals_of(windows)), value});
  return move(stream, windows, {store}, true);
}

Block Stage::for_points(const Layout& layout, const Windows& windows, const Block& body) const {
  return on_threads(points(layout, windows, body), layout, threads_from(0, thread_, site_.kernel),
                    site_.names);
}

Nest Stage::points(const Layout& layout, const Windows& windows, const Block& body) const {
  // Where a later step takes a copy's subscript apart, the counters are written out in it.
  const auto is_even = [&](const Digit& digit) {
    const Window& it = windows.at(digit.axis);
    return !it.end && evaluate(it.count);
  };
  const auto is_taken_apart = [](const Stmt& it) {
    return cell_copied_by(it) || (it.as<Store>() && has_digits(it.as<Store>()->value));
  };
  const bool is_plain =
      std::ranges::all_of(body, is_taken_apart) && std::ranges::all_of(layout.lanes, is_even);
  Nest nest;
  Substitution counters;
  std::vector<Expr> tests;
  for (const Digit& digit : std::views::reverse(layout.lanes)) {
    const Window& it = windows.at(digit.axis);
    nest.loops.push_back({it.local, int_constant(0), it.count, {}, Binding::Team});
    Expr& iteration = counters[it.counter.name] = it.iteration_at(it.local);
    if (is_plain) continue;
    const Var counter = site_.names.fresh(it.counter.name, it.counter.type);
    nest.body.push_back(declare(counter, std::exchange(iteration, counter)));
    if (it.end) tests.push_back(less(counter, it.end));
  }
  const Block own = substitute(body, counters);
  append(nest.body, tests.empty() ? own : Block{make(IfThenElse{all_of(tests), own})});
  return nest;
}

Block Stage::move(const Stream& like, const Windows& windows, const Block& copies,
                  bool is_fill) const {
  const Nest nest = points(like.layout, windows, copies);
  const Threads movers = threads_from(like.first_thread, thread_, site_.kernel);
  Block code = is_fill ? nest.to_block() : on_threads(nest, like.layout, movers, site_.names);
  if (like.first_thread == 0) return code;
  return {make(IfThenElse{binary(BinaryOp::GreaterEqual, movers.number, int_constant(0)), code})};
}

// Streams that the threads follow alike share their loops.
Block Stage::move_all(int at, const Windows& windows, bool is_fill) const {
  std::vector<Stream> left = streams_;
  std::erase_if(left, [&](const Stream& it) {
    return it.at != at || !(is_fill ? it.is_loaded : it.is_stored);
  });
  Block code;
  while (!left.empty()) {
    const Stream like = left.front();
    const auto is_alike = [&](const Stream& it) { return it.layout == like.layout; };
    Block copies;
    for (const Stream& it : left | std::views::filter(is_alike)) {
      const std::vector<Expr> place = place_in_tile(it, locals_of(windows));
      copies.push_back(is_fill ? make(Store{it.tile, place, load(it.array, {it.subscript})})
                               : make(Store{it.array, {it.subscript}, load(it.tile, place)}));
    }
    append(code, move(like, windows, copies, is_fill));
    std::erase_if(left, is_alike);
  }
  return code;
}

}  // namespace heddle
