#include "generator/parallelize/nests/flatten_loops.h"

#include <string>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/nest.h"
#include "ir/intrinsics.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

FlatLoop::FlatLoop(std::vector<ForLoop> loops, bool may_be_empty, Names& names)
    : loops_(std::move(loops)), flat_(loops_.front()) {
  flat_.body = {};
  if (loops_.size() == 1) return;
  std::string name;
  for (const ForLoop& loop : loops_) name += (name.empty() ? "" : "_") + stem_of(loop.counter.name);
  flat_.counter = names.fresh(name, index_type);
  flat_.begin = constant(index_type, 0);
  flat_.end = constant(index_type, 1);

  Expr unit = flat_.end;
  for (size_t at = loops_.size(); at-- > 0;) {
    const Expr trips = simplify(without_traps(trip_count(loops_[at])));
    std::vector<Expr> arguments = {flat_.counter, unit};
    if (at > 0) arguments.push_back(trips);
    counters_[loops_[at].counter.name] =
        simplify(loops_[at].begin + call(index_type, Intrinsic::Digit, arguments));
    unit = simplify(trips * unit);
    flat_.end = simplify((may_be_empty ? maximum(trips, flat_.begin) : trips) * flat_.end);
  }
}

Expr FlatLoop::followed(const Expr& subscript) const {
  const Polynomial index(subscript);
  const auto stride = index.slope(loops_.back().counter);
  if (!stride) return subscript;
  Polynomial expected = *stride;
  Substitution start;
  for (size_t at = loops_.size(); at-- > 0;) {
    if (index.slope(loops_[at].counter) != expected) return subscript;
    expected = expected * Polynomial(trip_count(loops_[at]));
    start[loops_[at].counter.name] = loops_[at].begin;
  }
  if (*stride == 0 || stride->to_expr() != substitute(stride->to_expr(), start)) return subscript;
  return (Polynomial(substitute(subscript, start)) + *stride * Polynomial(flat_.counter)).to_expr();
}

Expr FlatLoop::followed(const Load& cell) const {
  if (!cell.array.type.is_pointer()) return load(cell.array, cell.subscripts, cell.location);
  return load(cell.array, {followed(cell.subscripts.front())}, cell.location);
}

Expr FlatLoop::rewritten(const Expr& expr) const {
  if (counters_.empty()) return expr;
  const auto follow = [&](const Expr& it) { return it.as<Load>() ? followed(*it.as<Load>()) : it; };
  return substitute(rewrite_exprs(expr, follow), counters_);
}

Block FlatLoop::rewritten(const Block& block) const {
  if (counters_.empty()) return block;
  return substitute(rewrite_cells(block, [&](const Load& it) { return followed(it); }), counters_);
}

}  // namespace heddle
