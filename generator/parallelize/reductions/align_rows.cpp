#include "generator/parallelize/reductions/align_rows.h"

#include <algorithm>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/partial.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Block with_rows_from_zero(const Nest& nest) {
  const Domain launcher(nest.to_block());
  const VarSet assigned = assigned_vars(nest.body);
  Block body = nest.body;
  for (Stmt& stmt : body) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->counter.type != index_type || launcher.is_parameter(loop->begin) ||
        contains_expr<Load>(loop->begin) || uses_any(loop->begin, assigned)) {
      continue;
    }
    ForLoop moved = *loop;
    moved.begin = constant(index_type, 0);
    moved.end = simplify(Polynomial(trip_count(*loop)).to_expr());
    moved.body = substitute(loop->body, {{loop->counter.name, loop->begin + Expr(loop->counter)}});
    if (launcher.is_parameter(moved.end)) stmt = make(moved, stmt.location());
  }
  return body;
}

std::vector<Reduce> bare_updates(const Block& body) {
  Substitution values;
  std::vector<Reduce> updates;
  for (const Stmt& original : body) {
    const Stmt stmt = substitute({original}, values).front();
    if (const auto* it = stmt.as<Declare>(); it && it->value) {
      values[it->var.name] = it->value;
    } else if (stmt.as<Reduce>()) {
      updates.push_back(*stmt.as<Reduce>());
    } else {
      return {};
    }
  }
  return updates;
}

Block with_first_cells(Block body) {
  for (auto at = body.begin(); at != body.end(); ++at) {
    if (!as_sweep(*at) || is_scan(*as_sweep(*at))) continue;
    ForLoop longer = *as_sweep(*at);
    longer.begin = simplify(longer.begin - 1);
    const auto changes_nothing = [&](const Reduce& update) {
      bool is_idle = update.op > ReduceOp::MultiplyNormals && update.op != ReduceOp::BitXor;
      for (size_t cell = 0; is_idle && cell < update.cells.size(); ++cell) {
        const Expr held = value_in(update.cells[cell], {body.begin(), at});
        const Expr first = substitute(update.values[cell], {{longer.counter.name, longer.begin}});
        is_idle = held && held == simplify(first);
      }
      return is_idle;
    };
    const std::vector<Reduce> updates = bare_updates(longer.body);
    if (!updates.empty() && std::ranges::all_of(updates, changes_nothing))
      *at = make(longer, at->location());
  }
  return body;
}

}  // namespace heddle
