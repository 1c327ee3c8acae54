// Code that notes the subscripts which a statement uses, for a test that runs ahead of it.
#pragma once

#include <functional>
#include <utility>

#include "ir/stmt.h"

namespace heddle {

class SubscriptNotes {
 public:
  using Noter = std::function<ir::Block(const ir::Var& array, const ir::Expr& subscript)>;
  explicit SubscriptNotes(Noter noter) : noter_(std::move(noter)) {}

  // They go before it, under the tests that guard each cell. Its bodies have their own.
  ir::Block of(const ir::Stmt& stmt) const;

  // Those that a While evaluates again have no place before it, nor in its `next`.
  bool can_all_be_placed(const ir::Block& code) const;

 private:
  ir::Block of(const ir::Expr& expr) const;
  ir::Block branching(const ir::Select& choice) const;

  Noter noter_;
};

// Moves each test of memory that a While makes into its body, where it can have notes.
ir::Block with_tests_inside(const ir::Block& code);

// Reduces the value into the two variables.
ir::Block extremes_of(const ir::Expr& value, const ir::Var& least, const ir::Var& greatest);

// Whether the loop's iterations share nothing but such notes.
bool carries_nothing(const ir::ForLoop& loop);

// A value that is linear in a counter is most extreme at the loop's ends. So a loop that only notes
// such values need not run.
ir::Block at_ends_only(const ir::Stmt& stmt);

}  // namespace heddle
