#include "generator/normalize/restore/restoration.h"

#include "ir/simplify.h"

namespace heddle {

using namespace ir;

bool Restoration::assume(const Expr& condition, const IndexFacts& facts) {
  if (facts.prove(condition)) return true;
  assumptions.push_back(simplify(condition));
  return is_guarded;
}

bool Restoration::assume_signed_bounds(const ForLoop& loop, const IndexFacts& facts) {
  for (const auto& [name, var] : used_vars(loop.begin + loop.end)) {
    if (var.type != Type{Scalar::U64} || facts.is_small(var)) continue;
    if (!is_guarded) return false;
    assumptions.push_back(is_far_from_limits(var));
  }
  return true;
}

IndexFacts Restoration::with_small_bounds(const ForLoop& tiles, const IndexFacts& facts) {
  IndexFacts more = facts.beside(tiles);
  for (const auto& [name, var] : used_vars(tiles.begin + tiles.end)) {
    const bool is_wide = var.type == index_type || var.type == Type{Scalar::U64};
    if (!is_guarded || !is_wide || more.is_small(var)) continue;
    assumptions.push_back(is_far_from_limits(var));
    more.take_for_small(var);
    if (var.type.is_signed()) more = more.given(assumptions.back());
  }
  return more;
}

}  // namespace heddle
