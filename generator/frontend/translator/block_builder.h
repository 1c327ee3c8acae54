#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

#include "ir/names.h"
#include "ir/stmt.h"

namespace heddle::frontend {

// Whether running `block` may change what `value` gives.
bool may_change(const ir::Block& block, const ir::Expr& value);

// The RowStart that the subscript counts from. Null unless it visibly points into a row.
const ir::Call* row_start_in(const ir::Address& pointer);

// Collects the statements of a function, among them the side effects hoisted out of expressions.
class BlockBuilder {
 public:
  ir::Var fresh(std::string_view hint, const ir::Type& type) { return names_.fresh(hint, type); }

  // Statements get the location that was set last.
  void move_to(ir::SourceLocation location) { location_ = std::move(location); }
  const ir::SourceLocation& location() const { return location_; }

  template <typename Kind>
  void add(Kind kind) {
    block_.push_back(ir::make(std::move(kind), location_));
  }
  void add_all(const ir::Block& block) { ir::append(block_, block); }

  // Returns what `build` adds, up to its first Exit, and leaves the current block as it was.
  ir::Block nested(const std::function<void()>& build);

  // An expression with the value that `value` has now, whatever runs later.
  ir::Expr snapshot(const ir::Expr& value, std::string_view hint);

  // An expression with the value that `value` had at `mark`. It needs a temporary only if the
  // statements added since then may have changed it.
  size_t mark() const { return block_.size(); }
  ir::Expr as_it_was(const ir::Expr& value, size_t mark);

  // Says that no pointer variable will be assigned, so that a snapshot need copy only offsets.
  void assume_fixed_pointers() { has_fixed_pointers_ = true; }

 private:
  ir::Expr snapshot_at(size_t mark, const ir::Expr& value, std::string_view hint);

  ir::Names names_;
  ir::Block block_;
  ir::SourceLocation location_;
  bool has_fixed_pointers_ = false;
};

}  // namespace heddle::frontend
