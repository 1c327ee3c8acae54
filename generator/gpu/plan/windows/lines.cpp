#include "generator/gpu/plan/windows/lines.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/certain_cells.h"
#include "generator/analysis/windows.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The line of one load alone, over the inner loops that move it as `counter` does.
std::optional<Line> line_of(const Expr& cell, const Var& counter,
                            const std::vector<ForLoop>& inner) {
  Load middle = *cell.as<Load>();
  Polynomial index(middle.subscripts.back());
  const Polynomial step = index.slope(counter).value_or(0);
  const auto moves = [&](const Expr& it) { return uses(it, counter); };
  if (step == 0 || std::ranges::count_if(middle.subscripts, moves) > 1 ||
      std::ranges::any_of(middle.subscripts, contains_expr<Load, Expr>))
    return {};
  Polynomial offset;
  Polynomial first;
  Polynomial last;
  for (const ForLoop& loop : inner) {
    const auto steps = multiple_of(index.slope(loop.counter).value_or(0), step);
    if (!steps) continue;
    if (evaluate(trip_count(loop)).value_or(0) < 1 || !evaluate(loop.begin)) return {};
    const Polynomial begin(loop.begin);
    const Polynomial end = Polynomial(loop.end) - 1;
    offset = offset + Polynomial(loop.counter) * *steps;
    index = index - Polynomial(loop.counter) * *steps * step;
    first = first + (*steps > 0 ? begin : end) * *steps;
    last = last + (*steps > 0 ? end : begin) * *steps;
  }
  middle.subscripts.back() = index.to_expr();
  return Line{middle, first.to_expr(), last.to_expr(), {{cell, offset}}};
}

bool absorb(Line& line, const Line& other, const Var& counter) {
  Load moved = other.middle;
  moved.subscripts.back() = line.middle.subscripts.back();
  if (moved != line.middle) return false;
  const Polynomial index(line.middle.subscripts.back());
  const Polynomial gap = Polynomial(other.middle.subscripts.back()) - index;
  const auto steps = gap == 0 ? 0 : multiple_of(gap, *index.slope(counter));
  if (!steps) return false;
  const Expr first = simplify(other.first + *steps);
  const Expr last = simplify(other.last + *steps);
  if (evaluate(first) < evaluate(line.first)) line.first = first;
  if (evaluate(last) > evaluate(line.last)) line.last = last;
  line.loads.emplace_back(other.loads.front().first, other.loads.front().second + *steps);
  return true;
}

}  // namespace

int64_t Line::cells() const { return *evaluate(last) - *evaluate(first) + 1; }

VarSet unsteady_arrays(const KernelSite& site) {
  VarSet arrays = changing_arrays(site.nest.body, site.kernel.in_place);
  for (const Load& it : exprs_in<Load>(site.nest.body)) {
    if (!it.array.type.is_pointer()) arrays.emplace(it.array.name, it.array);
  }
  return arrays;
}

std::vector<Line> lines_in(const ForLoop& loop, const VarSet& changing, const Var& row) {
  auto inner = distinct_loops_in(loop.body);
  if (!inner) return {};
  std::erase_if(*inner, [&](const ForLoop& it) { return it.counter == row; });
  VarSet unsteady = changing;
  unsteady.merge(declared_vars(loop.body));
  unsteady.merge(assigned_vars(loop.body));
  unsteady.merge(stored_arrays(loop.body));
  unsteady.erase(row.name);
  for (const Access& it : without_repeated_loads(accesses_in(loop.body))) {
    if (it.is_conditional) unsteady.emplace(it.array.name, it.array);
  }
  std::vector<Line> lines;
  visit_exprs(loop.body, [&](const Expr& cell) {
    const auto line = cell.as<Load>() ? line_of(cell, loop.counter, *inner) : std::nullopt;
    if (!line || uses_any(load(line->middle.array, line->middle.subscripts), unsteady)) return;
    if (std::ranges::none_of(lines, [&](Line& it) { return absorb(it, *line, loop.counter); }))
      lines.push_back(*line);
  });
  std::erase_if(lines, [](const Line& it) {
    return it.cells() < thresholds::shortest_line || it.cells() > thresholds::longest_line;
  });
  return lines;
}

bool can_run_in_step(const Nest& nest, size_t axis) {
  const Domain launcher(nest.to_block());
  const auto is_known = [&](const ForLoop& it) { return launcher.is_parameter(it.begin + it.end); };
  const ForLoop& loop = nest.loops[axis];
  const auto holds_loop = [](const Block& it) { return contains_stmt<ForLoop>(it); };
  const auto for_each = [&](const Block& it) { return Nest{{loop}, it}.to_block().front(); };
  Names names(Function{.body = nest.to_block()});
  return !exits_early(nest.body) && std::ranges::all_of(stmts_in<ForLoop>(nest.body), is_known) &&
         jammed(nest.body, {loop.counter, loop.end, loop.counter, "regs", holds_loop, for_each},
                names);
}

}  // namespace heddle
