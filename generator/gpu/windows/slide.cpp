#include "generator/gpu/windows/slide.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "generator/analysis/certain_cells.h"
#include "generator/analysis/windows.h"
#include "generator/gpu/tile/builders.h"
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

std::optional<Block> jam_over(const Block& body, const Var& local, const Expr& count,
                              Names& names) {
  if (exits_early(body)) return {};
  const auto for_each = [&](const Block& it) { return unrolled(local, count, it); };
  const auto holds_loop = [](const Block& it) { return contains_stmt<ForLoop>(it); };
  return jammed(body, {local, count, local, "regs", holds_loop, for_each}, names);
}

// An int, as the subscripts of registers are.
Expr as_place(const Polynomial& value) {
  Expr added = int_constant(0);
  Expr taken = added;
  for (const Polynomial::Term& term : value.terms()) {
    Expr product = int_constant(std::abs(term.coefficient));
    for (const Expr& factor : term.factors) product = product * cast(int_type, factor);
    Expr& side = term.coefficient > 0 ? added : taken;
    side = side + product;
  }
  return simplify(added - taken);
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

Block with_lines_sliding(ForLoop loop, const VarSet& changing, Names& names, const Var& row) {
  const std::vector<ForLoop> inner = stmts_in<ForLoop>(loop.body);
  const auto rows = std::ranges::find(inner, row, &ForLoop::counter);
  const bool has_rows = rows != inner.end();
  const auto in_row = [&](const Expr& own_row, const Expr& place) {
    return has_rows ? std::vector{own_row, place} : std::vector{place};
  };
  const auto for_rows = [&](const Block& it) {
    return has_rows ? Block{unrolled(row, rows->end, it)} : it;
  };
  Block code;
  Block each_step;
  for (const Line& line : lines_in(loop, changing, row)) {
    const Var& array = line.middle.array;
    const Var cells = names.derived(array, "line", array_of(array.type.scalar, has_rows ? 2 : 1));
    const Var place = names.fresh("place", int_type);
    const Expr last = as_place(Polynomial(line.last - line.first));
    const auto set = [&](const Expr& at, const Expr& value) {
      return make(Store{cells, in_row(row, at), value});
    };
    const auto at_step = [&](const Expr& step) {
      return collect_terms(
          substitute(load(array, line.middle.subscripts), {{loop.counter.name, step}}));
    };
    code.push_back(
        make(Allocate{cells, in_row(has_rows ? rows->end : Expr(), simplify(last + 1))}));
    append(code,
           for_rows({unrolled(place, last,
                              {set(place + 1, at_step(loop.begin + line.first + Expr(place)))})}));
    append(each_step,
           for_rows({unrolled(place, last, {set(place, load(cells, in_row(row, place + 1)))}),
                     set(last, at_step(loop.counter + line.last))}));
    loop.body = rewrite_exprs(loop.body, [&](const Expr& it) {
      const auto known = std::ranges::find(line.loads, it, &std::pair<Expr, Polynomial>::first);
      if (known == line.loads.end()) return it;
      return load(cells, in_row(row, as_place(known->second - Polynomial(line.first))));
    });
  }
  loop.body.insert(loop.body.begin(), each_step.begin(), each_step.end());
  code.push_back(make(loop));
  return code;
}

Block in_step(const Block& body, const Var& local, const Expr& count, const VarSet& changing,
              Names& names) {
  const auto is_written_out = [&](const ForLoop& it) {
    return it.counter == local || is_short_window(it);
  };
  return rewrite_stmts(jam_over(body, local, count, names).value(), [&](const Stmt& stmt) -> Block {
    if (!stmt.as<ForLoop>()) return {stmt};
    ForLoop loop = *stmt.as<ForLoop>();
    if (is_written_out(loop) || !std::ranges::all_of(stmts_in<ForLoop>(loop.body), is_written_out))
      return {stmt};
    if (evaluate(trip_count(loop)).value_or(0) <= thresholds::most_unrolled_steps)
      loop.binding = Binding::Unrolled;
    return with_lines_sliding(loop, changing, names);
  });
}

bool can_run_in_step(const Nest& nest, size_t axis) {
  const Domain launcher(nest.to_block());
  const auto is_known = [&](const ForLoop& it) { return launcher.is_parameter(it.begin + it.end); };
  Names names(Function{.body = nest.to_block()});
  return std::ranges::all_of(stmts_in<ForLoop>(nest.body), is_known) &&
         jam_over(nest.body, nest.loops[axis].counter, int_constant(1), names);
}

}  // namespace heddle
