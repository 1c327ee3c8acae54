#include "generator/analysis/course.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

Course::Course(const Polynomial& index, Var moved)
    : counter(std::move(moved)),
      terms(index.terms_where([&](const auto& it) { return Polynomial(it).uses(counter); })),
      stride(terms.slope(counter)) {}

Expr Course::at(const Expr& value) const {
  Expr sum = constant(index_type, 0);
  for (Polynomial rest = terms; rest != 0;) {
    const std::vector<Expr>& factors = rest.terms().front().factors;
    const Expr moved =
        *std::ranges::find_if(factors, [&](const Expr& it) { return uses(it, counter); });
    const auto times = rest.coefficient_of(moved);
    sum = sum + (times ? moved * times->to_expr() : rest.to_expr());
    rest = times ? rest - *times * Polynomial(moved) : 0;
  }
  return simplify(substitute(sum, {{counter.name, value}}));
}

}  // namespace heddle
