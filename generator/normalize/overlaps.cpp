#include "generator/normalize/overlaps.h"

#include <algorithm>

#include "ir/tables.h"

namespace heddle {

using namespace ir;

Overlaps::Overlaps(const Function& function, bool assume_none)
    : parameters_(inputs_of(function)), pointees_(function), assume_none_(assume_none) {}

bool Overlaps::may_meet(const Var& one, const Var& other) const {
  const Pointee first = pointees_.of(one);
  const Pointee second = pointees_.of(other);
  if (first.may_be_unknown || second.may_be_unknown) return true;
  if (first.arrays.empty() || second.arrays.empty()) return true;
  return std::ranges::any_of(first.arrays, [&](const auto& a) {
    return std::ranges::any_of(second.arrays,
                               [&](const auto& b) { return arrays_may_meet(a.second, b.second); });
  });
}

bool Overlaps::arrays_may_meet(const Var& one, const Var& other) const {
  const auto a = std::ranges::find(parameters_, one, &Parameter::var);
  const auto b = std::ranges::find(parameters_, other, &Parameter::var);
  if (a == b || a == parameters_.end() || b == parameters_.end()) return true;
  const bool are_other_fields = !a->view_of.empty() && a->view_of == b->view_of;
  return !assume_none_ && !a->is_restrict && !b->is_restrict && !are_other_fields;
}

}  // namespace heddle
