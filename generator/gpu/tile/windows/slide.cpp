#include "generator/gpu/tile/windows/slide.h"

#include <algorithm>
#include <cstdlib>

#include "generator/analysis/windows.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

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
  const auto for_each = [&](const Block& it) { return unrolled(local, count, it); };
  const auto holds_loop = [](const Block& it) { return contains_stmt<ForLoop>(it); };
  const auto code = jammed(body, {local, count, local, "regs", holds_loop, for_each}, names);
  return rewrite_stmts(code.value(), [&](const Stmt& stmt) -> Block {
    if (!stmt.as<ForLoop>()) return {stmt};
    ForLoop loop = *stmt.as<ForLoop>();
    if (is_written_out(loop) || !std::ranges::all_of(stmts_in<ForLoop>(loop.body), is_written_out))
      return {stmt};
    if (evaluate(trip_count(loop)).value_or(0) <= thresholds::most_unrolled_steps)
      loop.binding = Binding::Unrolled;
    return with_lines_sliding(loop, changing, names);
  });
}

}  // namespace heddle
