#include "generator/frontend/block_builder.h"

#include <algorithm>

#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {

ir::Block BlockBuilder::nested(const std::function<void()>& build) {
  ir::Block outer = std::exchange(block_, {});
  const ir::SourceLocation location = location_;
  build();
  location_ = location;
  const auto exit = std::ranges::find_if(
      block_, [](const ir::Stmt& stmt) { return stmt.as<ir::Exit>() != nullptr; });
  if (exit != block_.end()) block_.erase(exit + 1, block_.end());
  return std::exchange(block_, std::move(outer));
}

ir::Expr BlockBuilder::snapshot(const ir::Expr& value, std::string_view hint) {
  return snapshot_at(mark(), value, hint);
}

ir::Expr BlockBuilder::as_it_was(const ir::Expr& value, size_t mark) {
  const ir::Block since(block_.begin() + static_cast<ptrdiff_t>(mark), block_.end());
  if (since.empty()) return value;
  const bool may_differ = ir::uses_any(value, ir::assigned_vars(since)) ||
                          (ir::contains_expr<ir::Load>(value) && !ir::stored_arrays(since).empty());
  return may_differ ? snapshot_at(mark, value, "operand") : value;
}

ir::Expr BlockBuilder::snapshot_at(size_t mark, const ir::Expr& value, std::string_view hint) {
  if (value.as<ir::IntConst>() != nullptr || value.as<ir::FloatConst>() != nullptr) return value;
  // No variable can hold the address of a local, but only its subscript can change.
  const auto* address = value.as<ir::Address>();
  if (address != nullptr && !address->array.type.is_pointer()) {
    return ir::map_operands(
        value, [&](const ir::Expr& subscript) { return snapshot_at(mark, subscript, hint); });
  }
  const ir::Var copy = fresh(hint, value.type());
  block_.insert(block_.begin() + static_cast<ptrdiff_t>(mark),
                ir::make(ir::Declare{copy, value}, location_));
  return copy;
}

}  // namespace heddle::frontend
