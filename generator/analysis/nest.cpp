#include "generator/analysis/nest.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

// An operand of a minimum or maximum that only parameters decide, if there is one.
Expr fixed_limit(const Expr& limit, BinaryOp extreme, const Domain& domain) {
  if (domain.is_parameter(limit)) return limit;
  const auto* it = as_binary(limit, extreme);
  if (!it) return {};
  const Expr left = fixed_limit(it->left, extreme, domain);
  return left ? left : fixed_limit(it->right, extreme, domain);
}

// Each operand of a minimum or maximum, or else the limit itself.
std::vector<Expr> limits_in(const Expr& limit, BinaryOp extreme) {
  const auto* it = as_binary(limit, extreme);
  if (!it) return {limit};
  std::vector<Expr> all = limits_in(it->left, extreme);
  append(all, limits_in(it->right, extreme));
  return all;
}

// Of a loop over a tile that may be cut at either end.
std::optional<int64_t> tile_length(const ForLoop& loop) {
  for (const Expr& end : limits_in(loop.end, BinaryOp::Min)) {
    for (const Expr& first : limits_in(loop.begin, BinaryOp::Max)) {
      if (const auto length = (Polynomial(end) - Polynomial(first)).as_constant()) return length;
    }
  }
  return {};
}

}  // namespace

Block Nest::to_block() const {
  Block block = body;
  for (ForLoop loop : std::views::reverse(loops)) {
    loop.body = std::move(block);
    block = {make(std::move(loop))};
  }
  return block;
}

bool Nest::is_rectangular() const {
  VarSet counters;
  for (const ForLoop& loop : loops) {
    if (uses_any(loop.begin, counters) || uses_any(loop.end, counters)) return false;
    counters.emplace(loop.counter.name, loop.counter);
  }
  return true;
}

void Nest::move_innermost(size_t at) {
  const auto moved = loops.begin() + static_cast<ptrdiff_t>(at);
  std::rotate(moved, moved + 1, loops.end());
}

Nest nest_of(const Block& block) {
  Nest nest{.body = block};
  while (nest.body.size() == 1) {
    const auto* loop = nest.body.front().as<ForLoop>();
    if (!loop || loop->binding != Binding::Parallel) break;
    nest.loops.push_back(*loop);
    nest.body = std::exchange(nest.loops.back().body, {});
  }
  return nest;
}

Expr ranking_counter(const Block& block) {
  Expr counter;
  for (const Reduce& it : stmts_in<Reduce>(block)) counter = it.order ? it.order : counter;
  return counter;
}

Expr trip_count(const ForLoop& loop) { return collect_terms(loop.end - loop.begin); }

int long_loop_depth(const Block& block, int64_t short_trips) {
  int depth = 0;
  for (const Stmt& stmt : block) {
    const auto* loop = stmt.as<ForLoop>();
    const bool is_long =
        loop && evaluate(simplify(trip_count(*loop))).value_or(short_trips + 1) > short_trips;
    for (const Block* body : bodies_of(stmt))
      depth = std::max(depth, long_loop_depth(*body, short_trips) + (is_long ? 1 : 0));
  }
  return depth;
}

std::optional<Polynomial> most_trips(const std::vector<ForLoop>& loops, size_t at,
                                     const Block& region) {
  Domain domain(region);
  for (size_t outer = 0; outer < at; ++outer) domain = domain.inside(loops[outer]);
  if (!domain.is_static(loops[at].begin) || !domain.is_static(loops[at].end)) return {};
  auto most = bound(Polynomial(trip_count(loops[at])), domain, Side::Upper);
  // The exact bound of a skewed loop fills a page, and its fixed limits are nearly as tight.
  const Expr first = fixed_limit(loops[at].begin, BinaryOp::Max, domain);
  const Expr end = fixed_limit(loops[at].end, BinaryOp::Min, domain);
  if (first && end && (!most || node_count(most->to_expr()) > thresholds::most_readable_nodes))
    most = Polynomial(end - first);
  // Bounded apart, the two ends of such a tile would span all tiles.
  const auto tile = first && end ? tile_length(loops[at]) : std::nullopt;
  return tile && !most->as_constant()
             ? Polynomial(minimum(most->to_expr(), constant(index_type, *tile)))
             : most;
}

}  // namespace heddle
