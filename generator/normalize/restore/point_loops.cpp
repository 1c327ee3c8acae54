#include "generator/normalize/restore/point_loops.h"

#include <algorithm>
#include <map>
#include <string>

#include "generator/analysis/cells.h"
#include "generator/normalize/restore/likeness.h"
#include "generator/normalize/restore/loop_ranges.h"
#include "generator/target/thresholds/budgets.h"
#include "generator/target/thresholds/placement.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Expr with_choice(const Expr& expr, const Expr& choice, const Expr& value) {
  if (expr == choice) return value;
  return map_operands(expr, [&](const Expr& it) { return with_choice(it, choice, value); });
}

// The values that a bound chooses between.
std::vector<Polynomial> options_of(const Expr& bound) {
  Expr choice;
  visit_exprs(bound, [&](const Expr& node) {
    const bool chooses = node.as<Select>() || as_binary(node, BinaryOp::Min, BinaryOp::Max);
    if (!choice && chooses && node.type() == index_type) choice = node;
  });
  if (!choice) return {Polynomial(collect_terms(collect_terms(bound)))};
  std::vector<Polynomial> options;
  const std::vector<Expr> operands = operands_of(choice);
  for (const Expr& value : {operands.end()[-2], operands.back()}) {
    if (options.size() >= thresholds::most_bound_options) break;
    append(options, options_of(with_choice(bound, choice, value)));
  }
  return options;
}

// Whether the loop was written with a step, or counts up to a quotient.
bool seems_to_count_tiles(const ForLoop& loop, const IndexFacts& facts) {
  return loop.counts_trips || any_expr(facts.written_out(loop.end), [](const Expr& it) {
           return as_binary(it, BinaryOp::Div, BinaryOp::ShiftRight);
         });
}

Block without_local_subscripts(const Block& block) {
  return rewrite_cells(block, [](const Load& it) {
    return it.array.type.is_pointer() ? Expr() : load(it.array, {});
  });
}

class PointFinder {
 public:
  PointFinder(const ForLoop& tiles, const IndexFacts& facts) : tiles_(tiles), facts_(facts) {}

  std::optional<Tiling> run() && {
    Block body = search(tiles_.body, facts_.inside(tiles_));
    if (points_.empty()) return {};
    // Those that use only local arrays are known by how they step through them.
    body = search(body, facts_.inside(tiles_));
    const IndexFacts facts = facts_.beside(tiles_).given(is_positive(size_));
    return Tiling{{tiles_.counter, tiles_.begin, facts.plain(tiles_.end), body},
                  points_,
                  first_,
                  size_,
                  facts};
  }

 private:
  static Expr is_positive(const Polynomial& size) {
    return less(constant(index_type, 0), size.to_expr());
  }

  Block search(const Block& block, IndexFacts facts) {
    Block result;
    for (const Stmt& stmt : block) {
      facts.learn_from(stmt);
      const auto* loop = stmt.as<ForLoop>();
      if (loop && std::ranges::count(points_, loop->counter) > 0) {
        result.push_back(stmt);
      } else if (const auto point = loop ? as_point_loop(*loop, facts) : std::nullopt) {
        result.push_back(make(*point, stmt.location()));
      } else {
        result.push_back(
            map_bodies(stmt, [&](const Block& body) { return search(body, facts.inside(stmt)); }));
      }
    }
    return result;
  }

  std::optional<ForLoop> as_point_loop(const ForLoop& loop, const IndexFacts& facts) {
    if (!facts.is_fixed(loop.begin + loop.end) || exits_early(loop.body)) return {};
    if (uses(loop.begin, tile_)) {
      for (const Polynomial& first : options_of(facts.as_signed(loop.begin))) {
        if (auto point = walking(loop, first, facts)) return point;
      }
      return {};
    }
    const bool is_constant_tile =
        evaluate(tiles_.end) && evaluate(loop.end).value_or(0) >= thresholds::least_constant_tile &&
        !(tiles_.body.size() == 1 && &loop == tiles_.body.front().as<ForLoop>());
    if (!counts_tiles_ && !is_constant_tile && !uses(loop.end, tile_) && points_.empty()) return {};
    if (!used_vars(Block{make(loop)}).contains(tile_.name) && !steps_like_points(loop)) return {};
    std::vector<Polynomial> sizes = options_of(facts.as_signed(loop.end - loop.begin));
    if (!points_.empty()) sizes = {size_};
    for (const Polynomial& size : sizes) {
      if (size.uses(tile_)) continue;
      const Polynomial start =
          points_.empty() ? size * Polynomial(tile_) : first_ - Polynomial(loop.begin);
      const Block body =
          substitute(loop.body, {{loop.counter.name, loop.counter - start.to_expr()}});
      ForLoop moved{loop.counter, loop.begin + start.to_expr(), loop.end + start.to_expr(), body};
      moved.counts_trips = loop.counts_trips;
      if (auto point = walking(moved, Polynomial(moved.begin), facts)) return point;
    }
    return {};
  }

  bool steps_like_points(const ForLoop& loop) const {
    bool found = false;
    visit_cells(loop.body, [&](const Var& array, const Expr& subscript) {
      const auto known = steps_.find(array.name);
      found |= known != steps_.end() && Polynomial(subscript).slope(loop.counter) == known->second;
    });
    return found;
  }

  // `loop` in its normal form, if each tile's run of it starts at `first`.
  std::optional<ForLoop> walking(const ForLoop& loop, const Polynomial& first,
                                 const IndexFacts& facts) {
    const Polynomial size = first.slope(tile_).value_or(0);
    if (size.as_constant().value_or(2) < 2 || uses_any(first.to_expr(), inner_)) return {};
    if (!points_.empty() && !(first == first_)) return {};
    const SmallValues small = small_values_in(loop, facts);
    Block body = multiplied_out(loop.body, tile_, small);
    if (used_vars(without_local_subscripts(body)).contains(tile_.name)) return {};

    std::vector<Expr> tests;
    const auto add_tests = [&](BinaryOp op, const Expr& bound) {
      for (const Expr& it : limits_in(bound, facts)) {
        const Polynomial limit(it);
        // Without its test, the proof below fails if the limit matters.
        const Expr test = small.is_safe(limit)
                              ? binary(op, loop.counter, it)
                              : small.compared(op, Polynomial(loop.counter) - limit);
        if (test) tests.push_back(test);
      }
    };
    add_tests(BinaryOp::GreaterEqual, loop.begin);
    add_tests(BinaryOp::Less, loop.end);
    const Expr begin = first.to_expr();
    const Expr end = (first + size).to_expr();
    const Expr in_tile = all_of({is_within(loop.counter, begin, end), all_of(tests)});
    if (!for_tiles_of(size, facts)
             .rule_out(differ(in_tile, is_within(loop.counter, loop.begin, loop.end)))) {
      return {};
    }

    points_.push_back(loop.counter);
    first_ = first;
    size_ = size;
    visit_cells(body, [&](const Var& array, const Expr& subscript) {
      const Polynomial step = Polynomial(subscript).slope(loop.counter).value_or(0);
      if (!array.type.is_pointer() && !(step == 0)) steps_.emplace(array.name, step);
    });
    if (!tests.empty()) body = {make(IfThenElse{all_of(tests), body})};
    return ForLoop{loop.counter, begin, end, body, {}, {}, loop.counts_trips};
  }

  // The options of a bound that may be the same for all tiles, as 8t + (n - 8t + 1) / 2 * 2 is.
  std::vector<Expr> limits_in(const Expr& bound, const IndexFacts& facts) const {
    std::vector<Expr> limits;
    for (const Polynomial& option : options_of(facts.as_signed(bound))) {
      if (!(option.slope(tile_).value_or(0) == 0)) continue;
      append_once(limits,
                  collect_terms(substitute(option.to_expr(), {{tile_.name, tiles_.begin}})));
    }
    return limits;
  }

  // isl takes a product for one unknown, so it is told how the size scales the tile's bounds.
  IndexFacts for_tiles_of(const Polynomial& size, const IndexFacts& facts) const {
    if (size.as_constant()) return facts;
    const Expr scale = size.to_expr();
    const IndexFacts positive = facts.given(is_positive(size));
    const Expr end = facts_.given(is_positive(size)).plain(tiles_.end);
    return positive.given(is_within(tile_ * scale, tiles_.begin * scale, (end - 1) * scale + 1));
  }

  const ForLoop& tiles_;
  const IndexFacts& facts_;
  const Var tile_ = tiles_.counter;
  const VarSet inner_ = declared_vars(tiles_.body);
  const bool counts_tiles_ = seems_to_count_tiles(tiles_, facts_);
  std::vector<Var> points_;
  Polynomial first_, size_;
  std::map<std::string, Polynomial> steps_;  // That a point takes through each local array.
};

}  // namespace

bool Tiling::is_point_loop(const Stmt& stmt) const {
  return stmt.as<ForLoop>() && std::ranges::count(points, stmt.as<ForLoop>()->counter) > 0;
}

ForLoop Tiling::over_points(Block body) const {
  const auto first_of = [&](const Expr& tile) {
    return Polynomial(substitute(first.to_expr(), {{tiles.counter.name, tile}})).to_expr();
  };
  return trimmed({points.front(), first_of(tiles.begin), first_of(tiles.end), std::move(body)},
                 facts);
}

std::optional<Tiling> tiling_of(const ForLoop& loop, const IndexFacts& facts) {
  if (!contains_stmt<ForLoop>(loop.body) || exits_early(loop.body)) return {};
  if (!facts.is_fixed(loop.begin + loop.end)) return {};
  return PointFinder(loop, facts).run();
}

}  // namespace heddle
