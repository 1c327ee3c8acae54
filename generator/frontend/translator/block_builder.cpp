#include "generator/frontend/translator/block_builder.h"

#include <algorithm>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

const ir::Call* leading_row_start(const ir::Expr& subscript) {
  const auto* it = as_binary(subscript, ir::BinaryOp::Add, ir::BinaryOp::Sub, ir::BinaryOp::Mul);
  return it ? leading_row_start(it->left) : as_call(subscript, ir::Intrinsic::RowStart);
}

}  // namespace

const ir::Call* row_start_in(const ir::Address& pointer) {
  return pointer.subscripts.empty() ? nullptr : leading_row_start(pointer.subscripts.front());
}

bool may_change(const ir::Block& block, const ir::Expr& value) {
  return ir::uses_any(value, ir::assigned_vars(block)) ||
         (ir::contains_expr<ir::Load>(value) && !ir::stored_arrays(block).empty());
}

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
  return !since.empty() && may_change(since, value) ? snapshot_at(mark, value, "operand") : value;
}

ir::Expr BlockBuilder::snapshot_at(size_t mark, const ir::Expr& value, std::string_view hint) {
  if (value.as<ir::IntConst>() != nullptr || value.as<ir::FloatConst>() != nullptr) return value;
  if (has_fixed_pointers_ && value.type().is_pointer() && value.as<ir::Var>() != nullptr)
    return value;
  // No variable can hold the address of a local, but only its subscript can change.
  const auto* address = value.as<ir::Address>();
  if (address != nullptr && (has_fixed_pointers_ || address->subscripts.empty() ||
                             !address->array.type.is_pointer() || row_start_in(*address))) {
    // A subscript into structs keeps its constants, which show what divides it.
    const ir::ExprRewriter keep = [&](const ir::Expr& it) {
      // No table is written, so a row stays known by its place in one.
      if (const ir::Call* start = as_call(it, ir::Intrinsic::RowStart)) {
        return ir::call(it.type(), start->intrinsic,
                        {start->arguments[0], ir::map_operands(start->arguments[1], keep)},
                        start->template_arguments);
      }
      if (leading_row_start(it)) return ir::map_operands(it, keep);
      const auto* product = as_binary(it, ir::BinaryOp::Mul);
      const bool is_open = address->array.type.form == ir::Form::Record &&
                           (as_binary(it, ir::BinaryOp::Add, ir::BinaryOp::Sub) ||
                            (product && ir::constant_value(product->right)));
      return is_open ? ir::map_operands(it, keep) : snapshot_at(mark, it, hint);
    };
    return ir::map_operands(value, keep);
  }
  const ir::Var copy = fresh(hint, value.type());
  block_.insert(block_.begin() + static_cast<ptrdiff_t>(mark),
                ir::make(ir::Declare{copy, value}, location_));
  return copy;
}

}  // namespace heddle::frontend
