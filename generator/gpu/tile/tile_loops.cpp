#include "generator/gpu/tile/tile_loops.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// How far all threads together reach along the digit's axis.
Expr reach_of(const Digit& digit) {
  const auto* it = digit.extent.as<Binary>();
  if (it && it->op == BinaryOp::Div && it->right == digit.stride) return it->left;
  return simplify(digit.extent * digit.stride);
}

// No loop has a constant length, so threads stride along each, and none divides.
Block in_strides(Nest points, const Layout& layout, const Threads& threads) {
  const std::vector<Expr> first = first_point(layout, threads);
  for (size_t at = 0; at < first.size(); ++at) {
    ForLoop& loop = points.loops[at];
    loop.begin = first[at];
    loop.step = reach_of(layout.lanes[first.size() - 1 - at]);
    loop.binding = Binding::Serial;
  }
  return points.to_block();
}

// One of the loops may end early, and so it counts slowest.
Block in_part(const Nest& points, const Threads& threads, Names& names) {
  const bool is_turned = evaluate(points.loops.front().end).has_value();
  const ForLoop& slow = is_turned ? points.loops.back() : points.loops.front();
  const ForLoop& fast = is_turned ? points.loops.front() : points.loops.back();
  if (points.loops.size() == 1) {
    return {make(ForLoop{slow.counter, threads.number, slow.end, points.body, Binding::Serial,
                         threads.count})};
  }
  const Var point = names.fresh("point", int_type);
  const Block body = substitute(
      points.body, {{slow.counter.name, point / fast.end}, {fast.counter.name, point % fast.end}});
  return {make(
      ForLoop{point, threads.number, slow.end * fast.end, body, Binding::Serial, threads.count})};
}

}  // namespace

Threads threads_from(int first, const Expr& thread, const Kernel& kernel) {
  const Expr all = named_constant("threads", kernel.threads);
  if (first == 0) return {thread, all};
  const Expr others = named_constant("first_mover", first);
  return {thread - others, all - others};
}

Nest points_in(const Stmt& stmt) {
  Nest nest{.body = {stmt}};
  while (nest.body.size() == 1) {
    const auto* loop = nest.body.front().as<ForLoop>();
    if (!loop || loop->binding != Binding::Team) break;
    nest.loops.push_back(*loop);
    nest.body = std::exchange(nest.loops.back().body, {});
  }
  return nest;
}

std::optional<Load> cell_copied_by(const Stmt& stmt) {
  const auto* store = stmt.as<Store>();
  if (!store) return {};
  if (const auto* it = store->value.as<Load>()) return *it;
  const Call* packs = as_call(store->value, Intrinsic::Pack);
  if (!packs) return {};
  const Address& first = *packs->arguments.front().as<Address>();
  return Load{first.array, first.subscripts};
}

bool is_fixed(const Nest& points) {
  return std::ranges::all_of(points.loops,
                             [](const ForLoop& it) { return evaluate(it.end).has_value(); });
}

std::vector<Expr> first_point(const Layout& layout, const Threads& threads) {
  std::vector<Expr> point;
  for (const Digit& digit : std::views::reverse(layout.lanes))
    point.push_back(coordinate_of(layout.lanes, threads.number, digit.axis));
  return point;
}

Block in_passes(const Nest& points, const Layout& layout) {
  Block body = points.body;
  auto digit = layout.lanes.begin();
  for (const ForLoop& loop : std::views::reverse(points.loops)) {
    const Expr reach = reach_of(*digit++);
    if (reach == loop.end) {
      body = substitute(body, {{loop.counter.name, loop.begin}});
    } else {
      body = {make(ForLoop{loop.counter, loop.begin, loop.end, body, Binding::Unrolled, reach})};
    }
  }
  return body;
}

Block on_threads(const Nest& points, const Layout& layout, const Threads& threads, Names& names) {
  const auto is_constant = [](const ForLoop& it) { return evaluate(it.end).has_value(); };
  if (points.loops.size() > 1 && std::ranges::none_of(points.loops, is_constant))
    return in_strides(points, layout, threads);
  if (!is_fixed(points)) return in_part(points, threads, names);
  const std::vector<Expr> first = first_point(layout, threads);
  Substitution point;
  for (size_t at = 0; at < first.size(); ++at)
    point[points.loops[at].counter.name] = first[at] + points.loops[at].counter;
  return in_passes({points.loops, substitute(points.body, point)}, layout);
}

}  // namespace heddle
