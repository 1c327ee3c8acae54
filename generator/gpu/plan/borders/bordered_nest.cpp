#include "generator/gpu/plan/borders/bordered_nest.h"

#include "generator/analysis/integers/index_facts.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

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
