#include "generator/gpu/plan/borders/bordered_nest.h"

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_facts.h"
#include "generator/gpu/plan/borders/interior.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Accesses that a test may skip, or that move unevenly, and inner loops whose lengths vary.
int irregularities_in(const Nest& nest) {
  int count = 0;
  for (const Access& access : accesses_in(nest.to_block())) {
    count += access.is_conditional ? 1 : 0;
    for (const ForLoop& loop : nest.loops)
      count += motion_along(access, loop.counter) == Motion::Irregular ? 1 : 0;
  }
  visit_stmts(nest.body, [&, domain = Domain(nest.to_block())](const Stmt& stmt) {
    count += stmt.as<ForLoop>() && !domain.is_parameter(trip_count(*stmt.as<ForLoop>())) ? 1 : 0;
  });
  return count;
}

}  // namespace

std::optional<BorderedNest> BorderedNest::found_in(const Nest& nest, size_t axes) {
  if (!nest.is_rectangular()) return {};
  const auto cut = nest.loops.begin() + static_cast<ptrdiff_t>(axes);
  const auto outer =
      interior_of({{nest.loops.begin(), cut}, Nest{{cut, nest.loops.end()}, nest.body}.to_block()});
  if (!outer) return {};
  const Nest interior = nest_of(outer->to_block());
  if (interior.loops.size() != nest.loops.size() ||
      irregularities_in(interior) >= irregularities_in(nest))
    return {};
  return BorderedNest{nest, interior};
}

BorderedNest BorderedNest::of(const Nest& nest, const Plan& plan) {
  BorderedNest it{nest, nest};
  if (plan.interior.empty()) return it;
  const IfThenElse& sides = *nest.body.front().as<IfThenElse>();
  it.whole.body = sides.else_body;
  it.interior.body = sides.then_body;
  for (size_t at = 0; at < nest.loops.size(); ++at) {
    it.interior.loops[at].begin = plan.interior[at].begin;
    it.interior.loops[at].end = plan.interior[at].end;
  }
  return it;
}

Nest BorderedNest::joined(Plan& plan) const {
  if (!has_border()) return {whole.loops, interior.body};
  for (const ForLoop& loop : interior.loops) plan.interior.push_back({loop.begin, loop.end});
  return {whole.loops, {make(IfThenElse{holds(whole.loops.size()), interior.body, whole.body})}};
}

bool BorderedNest::has_border() const { return !evaluate(holds(whole.loops.size())); }

Expr BorderedNest::holds(size_t axes, const Substitution& first, const Substitution& past) const {
  std::vector<Expr> tests;
  for (size_t at = 0; at < axes; ++at) {
    const ForLoop& loop = interior.loops[at];
    if (Polynomial(loop.begin) != Polynomial(whole.loops[at].begin))
      tests.push_back(is_at_least(substitute(loop.counter, first), loop.begin));
    if (past.contains(loop.counter.name)) {
      tests.push_back(binary(BinaryOp::LessEqual, past.at(loop.counter.name), loop.end));
    } else if (Polynomial(loop.end) != Polynomial(whole.loops[at].end)) {
      tests.push_back(less(loop.counter, loop.end));
    }
  }
  return all_of(tests);
}

}  // namespace heddle
