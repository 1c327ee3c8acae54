// What is known of integers at one place in a function, and what follows from that. Unlike a
// Domain, it sees through minima, masks, quotients and variables that keep their first value.
//
// An unsigned 64-bit variable is taken to be below 2^63; see Restoration::assume_signed_bounds.
#pragma once

#include <memory>
#include <vector>

#include "generator/analysis/integers/small_values.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

class IndexFacts {
 public:
  // At the start of `code`, whose names must be unique.
  explicit IndexFacts(const ir::Block& code);

  IndexFacts inside(const ir::ForLoop& loop) const;
  IndexFacts inside(const ir::Stmt& stmt) const;  // Only a ForLoop adds any.
  // Where the loop's counter is in use, whether or not the loop runs.
  IndexFacts beside(const ir::ForLoop& loop) const;
  IndexFacts given(const ir::Expr& condition) const;
  void learn_from(const ir::Stmt& stmt);
  // A rewrite has made this code, which may assign variables that are new.
  void learn_assignments(const ir::Block& code);

  const SmallValues& small_values() const { return small_values_; }
  bool is_small(const ir::Var& var) const;
  void take_for_small(const ir::Var& var) { small_values_.add(var); }

  // Whether the value is the same wherever its variables are in scope.
  bool is_fixed(const ir::Expr& expr) const;

  // False means "not shown".
  bool rule_out(const ir::Expr& condition) const;
  bool prove(const ir::Expr& condition) const;

  // An integer as a signed index, as far as that keeps its value.
  ir::Expr as_signed(const ir::Expr& expr) const;

  // The same, without the choices that the facts decide.
  ir::Expr plain(const ir::Expr& value) const;

  // With variables replaced by their values.
  ir::Expr written_out(const ir::Expr& expr) const { return substitute(expr, values_); }

 private:
  ir::Expr as_signed(const ir::Expr& expr, const ir::Binary& it) const;
  ir::Expr decided(const ir::Expr& expr) const;
  bool is_nonnegative(const ir::Expr& value) const;

  std::shared_ptr<const ir::VarSet> assigned_;
  SmallValues small_values_;
  ir::Substitution values_;
  std::vector<ir::Expr> conditions_;
};

ir::Expr is_at_least(const ir::Expr& value, const ir::Expr& least);
ir::Expr is_within(const ir::Expr& value, const ir::Expr& begin, const ir::Expr& end);
ir::Expr differ(const ir::Expr& one, const ir::Expr& other);  // Of two conditions.

}  // namespace heddle
