#include "generator/gpu/plan/sums/offsets.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

bool is_written_out(const ForLoop& loop) {
  return loop.binding == Binding::Unrolled && evaluate(loop.begin) && evaluate(loop.end);
}

bool is_rolled(const Stmt& stmt) {
  return stmt.as<ForLoop>() && !is_written_out(*stmt.as<ForLoop>());
}

std::optional<BaseAndOffset> split_offset(const Expr& value, const std::vector<ForLoop>& unrolled) {
  VarSet counters;
  for (const ForLoop& loop : unrolled) counters.emplace(loop.counter.name, loop.counter);
  BaseAndOffset parts;
  const Polynomial whole(value);
  for (const Polynomial::Term& term : whole.terms()) {
    const Polynomial it(term);
    Polynomial& part =
        term.factors.empty() || uses_any(it.to_expr(), counters) ? parts.offset : parts.base;
    part = part + it;
  }

  std::vector<Expr> offsets = {parts.offset.to_expr()};
  for (const ForLoop& loop : unrolled) {
    std::vector<Expr> at_each;
    for (int64_t at = *evaluate(loop.begin); at < *evaluate(loop.end); ++at) {
      for (const Expr& it : offsets)
        at_each.push_back(substitute(it, {{loop.counter.name, constant(loop.counter.type, at)}}));
    }
    offsets = at_each;
  }
  std::vector<int64_t> values;
  for (const Expr& it : offsets) {
    const auto known = evaluate(it);
    if (!known) return {};
    values.push_back(*known);
  }
  if (values.empty()) return {};
  parts.least = std::ranges::min(values);
  parts.greatest = std::ranges::max(values);
  return parts;
}

Block rewrite_loads(const Block& block, const LoadRewriter& rewriter,
                    const std::vector<ForLoop>& unrolled) {
  const auto at_load = [&](const Expr& expr) {
    const auto* cell = expr.as<Load>();
    return cell && cell->array.type.is_pointer() ? rewriter(*cell, unrolled) : expr;
  };
  Block code;
  for (const Stmt& stmt : block) {
    std::vector<ForLoop> inner = unrolled;
    if (const auto* it = stmt.as<ForLoop>(); it && is_written_out(*it)) inner.push_back(*it);
    code.push_back(
        map_bodies(map_operands(stmt, [&](const Expr& it) { return rewrite_exprs(it, at_load); }),
                   [&](const Block& it) { return rewrite_loads(it, rewriter, inner); }));
  }
  return code;
}

TermParts parts_of(const Polynomial::Term& term, const Domain& launcher) {
  Polynomial::Term known{term.coefficient, {}};
  Polynomial::Term rest;
  for (const Expr& it : term.factors)
    (launcher.is_parameter(it) ? known : rest).factors.push_back(it);
  return {Polynomial(known).to_expr(), Polynomial(rest).to_expr(), known.factors.empty()};
}

void Tests::add(const Expr& test) {
  const Expr plain = simplify(test);
  if (evaluate(plain) != 1 && std::ranges::count(tests_, plain) == 0) tests_.push_back(plain);
}

void Tests::add_multiple(const Expr& value, int64_t of) {
  const Polynomial whole(value);
  const auto is_multiple = [&](const Polynomial::Term& it) { return it.coefficient % of == 0; };
  if (std::ranges::all_of(whole.terms(), is_multiple)) return;
  add(binary(BinaryOp::Equal, without_traps(cast(index_type, value)) % of, index_constant(0)));
}

Expr Tests::all() const {
  const bool fails = std::ranges::any_of(tests_, [](const Expr& it) { return evaluate(it) == 0; });
  return fails ? constant(bool_type, 0) : simplify(all_of(tests_));
}

}  // namespace heddle
