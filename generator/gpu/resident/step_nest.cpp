#include "generator/gpu/resident/step_nest.h"

#include <algorithm>
#include <cstdlib>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/target/thresholds/placement.h"
#include "generator/target/thresholds/steps.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool is_long_loop(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return stmt.as<While>() ||
         (loop && evaluate(trip_count(*loop)).value_or(INT64_MAX) > thresholds::most_serial_trips);
}

bool has_long_loop(const Block& block) { return count_stmts(block, is_long_loop) > 0; }

int64_t weight_of(const Var& array, const Expr& subscript, const Var& lanes) {
  const auto stride = Polynomial(subscript).stride(lanes);
  if (!stride || std::abs(*stride) > thresholds::widest_close_stride)
    return thresholds::heavy_step_weight;
  // A kernel of its own would move narrow cells in vectors.
  const int64_t cells_in_word = index_type.element_bytes() / array.type.element_bytes();
  return *stride == 0 ? 1 : std::min<int64_t>(cells_in_word, thresholds::heavy_step_weight);
}

// Of one thread's run through a block with short loops, where its neighbours differ in `lanes`.
int64_t weight_of(const Block& block, const Var& lanes) {
  int64_t weight = 0;
  std::vector<Expr> seen;
  const auto count = [&](const Expr& expr) {
    const auto* cell = expr.as<Load>();
    const bool costs = expr.as<Call>() || (cell && cell->array.type.is_pointer());
    if (!costs || std::ranges::count(seen, expr) > 0) return;
    seen.push_back(expr);
    weight += cell ? weight_of(cell->array, cell->subscripts.front(), lanes)
                   : thresholds::heavy_step_weight;
  };
  for (const Stmt& stmt : block) {
    for (const Expr& operand : operands_of(stmt)) visit_exprs(operand, count);
    if (const auto* it = stmt.as<Store>(); it && it->array.type.is_pointer())
      weight += weight_of(it->array, it->subscripts.front(), lanes);
    const auto* loop = stmt.as<ForLoop>();
    const int64_t trips = loop ? evaluate(trip_count(*loop)).value_or(1) : 1;
    for (const Block* body : bodies_of(stmt)) weight += trips * weight_of(*body, lanes);
  }
  return std::max<int64_t>(weight, 1);
}

// Only a team ranks its iterations.
bool can_combine_all(const Block& block) {
  return std::ranges::none_of(reductions_out_of(block), ties_matter);
}

bool is_sound(const Strip& strip, const Nest& nest) {
  const ForLoop& sweep = *as_sweep(strip.sweep);
  const Block rest = {nest.body.begin() + std::ssize(strip.head), nest.body.end()};
  return !intersect(declared_vars(strip.head), free_vars(rest)) && !has_long_loop(strip.head) &&
         !has_long_loop(strip.lets) && !has_long_loop(sweep.body) && !has_long_loop(strip.tail) &&
         !writes_memory(sweep.body) && can_combine_all(sweep.body) && most_trips_in(nest, sweep);
}

}  // namespace

std::optional<Strip> strip_of(const Nest& nest) {
  const Block& body = nest.body;
  const auto sweep = std::ranges::find_if(body, as_sweep);
  if (nest.loops.size() != 1 || sweep == body.end()) return {};
  auto lets = sweep;
  while (lets != body.begin() && !writes_memory({lets[-1]})) --lets;
  return Strip{{body.begin(), lets}, {lets, sweep}, *sweep, {sweep + 1, body.end()}};
}

Nest with_strips(const Nest& nest, bool strict_fp, Names& names) {
  if (nest.loops.size() != 1 || contains_stmt<Reduce, Evaluate>(nest.body)) return nest;
  Nest marked = nest;
  const auto loop = std::ranges::find_if(marked.body, is_long_loop);
  if (loop == marked.body.end() || !loop->as<ForLoop>()) return nest;
  if (has_long_loop(loop->as<ForLoop>()->body)) return nest;
  *loop = mark_sweeps({*loop}, strict_fp, names).front();
  const auto strip = strip_of(marked);
  return strip && !holds_sweep(as_sweep(*loop)->body) && is_sound(*strip, marked) ? marked : nest;
}

std::string why_no_step(const Nest& nest) {
  if (contains_stmt<Evaluate>(nest.body)) return "a step adds with atomics";
  if (exits_early(nest.body)) return "a step may end early";
  if (!can_combine_all(nest.body)) return "a step has a reduction that needs a kernel of its own";
  if (!strip_of(nest) && (has_long_loop(nest.body) || holds_sweep(nest.body)))
    return "a step has a long loop that its threads cannot share";
  for (size_t at = 0; at < nest.loops.size(); ++at) {
    if (!most_trips(nest.loops, at, nest.to_block())) return "the size of a step is unknown";
  }
  return {};
}

Expr extent_of(const Nest& nest, size_t at) {
  return simplify(without_traps(most_trips(nest.loops, at, nest.to_block())->to_expr()));
}

Expr work_of(const Nest& nest) {
  Expr work = constant(index_type, 1);
  if (nest.loops.empty()) return work;
  const size_t last = nest.loops.size() - 1;
  const Var& lanes = nest.loops[last].counter;
  const Expr width = extent_of(nest, last);
  const Expr full_width =
      maximum(width, constant(index_type, thresholds::fewest_counted_iterations));
  if (const auto strip = strip_of(nest)) {
    const ForLoop& sweep = *as_sweep(strip->sweep);
    const Expr trips = maximum(most_trips_in(nest, sweep), constant(index_type, 1));
    return simplify(full_width * trips * weight_of(sweep.body, lanes));
  }
  for (size_t at = 0; at < last; ++at) work = work * extent_of(nest, at);
  return simplify(work * (last == 0 ? width : full_width) * weight_of(nest.body, lanes));
}

}  // namespace heddle
