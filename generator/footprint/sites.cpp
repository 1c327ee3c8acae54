#include "generator/footprint/sites.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/footprint/reports.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

Site given(Site site, const Expr& condition, bool holds) {
  site.is_sure &= site.is_known(condition);
  if (site.is_sure) site.conditions.push_back(holds ? condition : unary(UnaryOp::Not, condition));
  return site;
}

void walk(const Block& block, Site site, const VarSet& assigned, const SiteVisitor& visitor) {
  for (const Stmt& stmt : block) {
    visitor(stmt, site);
    if (const auto* it = stmt.as<Declare>(); it && it->value && !assigned.contains(it->var.name)) {
      const Expr value = site.written_out(it->value);
      const auto is_local = [](const Expr& it) { return it.as<Load>() && !as_memory_load(it); };
      if (!uses_any(value, assigned) && !any_expr(value, is_local) && !value.type().is_pointer() &&
          node_count(value) <= thresholds::most_value_nodes)
        site.values[it->var.name] = value;
    } else if (const auto* branch = stmt.as<IfThenElse>()) {
      const Expr condition = site.written_out(branch->condition);
      walk(branch->then_body, given(site, condition, true), assigned, visitor);
      walk(branch->else_body, given(site, condition, false), assigned, visitor);
      if (exits_early(branch->then_body) && !exits_early(branch->else_body)) {
        site = given(std::move(site), condition, false);
        continue;
      }
    } else if (const auto* loop = stmt.as<ForLoop>()) {
      Site inside = site;
      inside.loops.push_back(
          {loop->counter, site.written_out(loop->begin), site.written_out(loop->end)});
      inside.is_sure &= !may_end_early(*loop);
      walk(loop->body, std::move(inside), assigned, visitor);
    } else if (stmt.as<While>()) {
      Site inside = site;
      inside.is_sure = false;
      for (const Block* body : bodies_of(stmt)) walk(*body, inside, assigned, visitor);
    }
    site.is_sure &= !exits_early({stmt});
  }
}

struct Axis {
  Polynomial step, trips;
};

}  // namespace

bool Site::is_known(const Expr& expr) const {
  return !uses_any(expr, *changed) && !any_expr(expr, [](const Expr& it) {
    return it.as<Load>() || it.as<Call>() || (it.type().is_float() && it.as<Binary>());
  });
}

bool Site::is_beside(const Site& other) const {
  return is_sure && other.is_sure && conditions == other.conditions &&
         std::ranges::equal(loops, other.loops, {}, &ForLoop::counter, &ForLoop::counter);
}

void visit_sites(const Block& code, const SiteVisitor& visitor) {
  const VarSet assigned = assigned_vars(code);
  walk(code, {std::make_shared<VarSet>(united(declared_vars(code), assigned))}, assigned, visitor);
}

std::optional<DenseRange> dense_range(Polynomial subscript, const std::vector<Polynomial>& others,
                                      const Site& site) {
  if (!site.is_sure) return {};
  const auto is_used = [&](const Polynomial& it) { return std::ranges::count(others, it) > 0; };
  while (is_used(subscript - 1)) subscript = subscript - 1;
  int64_t neighbours = 1;
  while (is_used(subscript + neighbours)) ++neighbours;

  std::vector<Expr> conditions = site.conditions;
  std::vector<Axis> axes;
  Polynomial first = subscript;
  for (const ForLoop& loop : site.loops) {
    const auto slope = subscript.slope(loop.counter);
    if (!slope || !site.is_known(slope->to_expr()) || !site.is_known(loop.begin) ||
        !site.is_known(loop.end))
      return {};
    conditions.push_back(less(loop.begin, loop.end));
    if (slope->as_constant() == 0) continue;
    const bool falls =
        std::ranges::all_of(slope->terms(), [](const auto& it) { return it.coefficient < 0; });
    const Polynomial lowest = falls ? Polynomial(loop.end) - 1 : Polynomial(loop.begin);
    first = first + *slope * (lowest - Polynomial(loop.counter));
    axes.push_back({falls ? 0 - *slope : *slope, Polynomial(loop.end) - Polynomial(loop.begin)});
  }
  if (!site.is_known(first.to_expr())) return {};

  // From the finest axis up, each must step over no more than the finer ones have covered.
  std::ranges::reverse(axes);
  std::ranges::stable_sort(
      axes, {}, [](const Axis& it) { return std::pair(it.step.degree(), it.step.as_constant()); });
  Polynomial cells = neighbours;
  for (const auto& [step, trips] : axes) {
    if (const auto spare = (cells - step).as_constant(); spare && *spare < 0) return {};
    if (!step.as_constant()) conditions.push_back(at_most(0, step));
    conditions.push_back(at_most(step, cells));
    cells = cells + step * (trips - 1);
  }
  const Expr condition = simplify(without_traps(all_of(conditions)));
  if (evaluate(condition) == 0) return {};
  return DenseRange{condition, first.to_expr(), (first + cells - 1).to_expr()};
}

}  // namespace heddle::footprint
