#include "generator/frontend/flow/liveness.h"

namespace heddle::frontend {

// Nothing if the rest of the block leaves the variable alone.
std::optional<bool> Liveness::Range::is_read_next(const Point& point) const {
  const auto next = events.lower_bound({point.block->getBlockID(), point.index});
  if (next == events.end() || next->first.first != point.block->getBlockID()) return std::nullopt;
  return next->second;
}

bool Liveness::is_live(const clang::VarDecl& variable, const Point& point) {
  if (!ranges_.contains(&variable)) ranges_.emplace(&variable, range_of(variable));
  const Range& range = ranges_.at(&variable);
  return range.is_read_next(point).value_or(range.is_live_after.contains(point.block));
}

Liveness::Range Liveness::range_of(const clang::VarDecl& variable) const {
  Range range;
  std::vector<const clang::CFGBlock*> pending;
  const auto add = [&](const Point& point, bool is_read) {
    range.events[{point.block->getBlockID(), point.index}] |= is_read;
    pending.push_back(point.block);
  };
  if (const std::optional<Point> point = accesses_.declaration_of(variable)) add(*point, false);
  for (const VariableAccess& access : accesses_.to(variable)) {
    for (const Point& it : accesses_.points_of(access.at))
      add(it, access.effect != Effect::Replace);
  }
  while (!pending.empty()) {
    const clang::CFGBlock* block = pending.back();
    pending.pop_back();
    if (!range.is_read_next({block, 0}).value_or(true)) continue;
    for (const clang::CFGBlock* before : block->preds()) {
      if (before != nullptr && range.is_live_after.insert(before).second) pending.push_back(before);
    }
  }
  return range;
}

}  // namespace heddle::frontend
