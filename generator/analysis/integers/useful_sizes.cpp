#include "generator/analysis/integers/useful_sizes.h"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "generator/analysis/integers/bounds.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Nothing if the test holds more than integers.
std::optional<int64_t> value_at(const Expr& test, const Substitution& sizes) {
  return evaluate(rewrite_exprs(substitute(test, sizes), [](const Expr& node) {
    const Call* it = as_call(node, Intrinsic::Abs);
    const auto value = it ? evaluate(it->arguments.front()) : std::nullopt;
    return value ? constant(node.type(), std::abs(*value)) : node;
  }));
}

}  // namespace

bool useful_sizes_meet(const std::vector<Expr>& conditions, const Domain& place) {
  if (conditions.empty()) return true;
  std::vector<Expr> tests = conditions;
  VarSet extents;
  for (const Polynomial& fact : place.facts()) {
    extents.merge(used_vars(fact.to_expr()));
    if (place.is_parameter(fact.to_expr())) tests.push_back(at_most(0, fact));
  }
  const VarSet vars = used_vars(all_of(tests));
  const auto is_other = [](const auto& entry) { return !entry.second.type.is_integer(); };
  if (std::ranges::any_of(vars, is_other)) return true;

  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the answer must be repeatable.
  for (int trial = 0; trial < thresholds::most_size_trials; ++trial) {
    Substitution sizes;
    for (const auto& [name, var] : vars) {
      // A pitch may have to hold several dimensions. Most trials keep the extents small.
      const uint64_t most_bits = extents.contains(name) ? trial % 3 * 3 : 24;
      const auto size = static_cast<int64_t>((thresholds::trips_of_use + random() % 8)
                                             << random() % (most_bits + 1));
      sizes[name] =
          constant(var.type, std::min<int64_t>(size, var.type.element_bytes() < 4 ? 127 : size));
    }
    if (std::ranges::none_of(tests, [&](const Expr& it) { return value_at(it, sizes) == 0; }))
      return true;
  }
  return false;
}

}  // namespace heddle
