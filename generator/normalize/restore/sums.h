// Sums that a loop adds to, as far as restoring its plain form must regroup them.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "generator/normalize/restore/restoration.h"
#include "ir/uses.h"

namespace heddle {

// It may be a sum itself, which the C works out first.
struct Addend {
  ir::Expr value;
  bool is_negated = false;

  std::optional<std::pair<Addend, Addend>> halves() const;  // Nothing for a single term.
  int64_t count_terms() const;
};

// A statement that adds to a variable or a cell, which its addends do not read.
struct SumUpdate {
  ir::Expr target;  // A variable or a Load.
  std::vector<Addend> addends;

  const ir::Var& holder() const;  // The variable or the array.
};

std::optional<SumUpdate> as_sum_update(const ir::Stmt& stmt);

// The variable that an Assign sets, or a Load of a Store's cell. Null for any other statement.
ir::Expr target_of_update(const ir::Stmt& stmt);
ir::Stmt setting(const ir::Expr& target, const ir::Expr& value, const ir::SourceLocation& location);

// The variables and arrays from outside the block that it changes.
ir::VarSet holders_in(const ir::Block& block);

// Sets a variable or a cell to itself plus `addends`.
ir::Stmt adding_to(const ir::Expr& target, const std::vector<Addend>& addends,
                   const ir::SourceLocation& location);

// Whether the block does nothing with the variable or array but add to it.
bool only_adds_to(const ir::Block& block, const ir::Var& holder);

// Whether all that the block changes outside itself are such sums, in cells that `counter` does not
// choose, and they may be regrouped.
bool only_sums(const ir::Block& block, const ir::Var& counter, const Restoration& restoration);

// Where the loop at `at` keeps partial sums that are only ever added up, one of each set takes all
// their terms. Nothing if it has none. They are variables of `block`, or the cells of a short
// array.
//
//   for i: a += x[2i]; b += x[2i + 1]      =>      for i: a += x[2i]; a += x[2i + 1]
//   s = a + b                                      s = a
struct Pooled {
  ir::Block block;
  size_t at = 0;
  ir::VarSet holders;  // Those that took the terms.
};
std::optional<Pooled> with_pooled_sums(const ir::Block& block, size_t at, bool strict_fp,
                                       ir::Names& names);

// A quick test for that, which looks at the loop alone.
bool may_pool_sums(const ir::Stmt& loop);

// Signed sums that were regrouped may overflow where the C's did not, so they are done unsigned.
//
//   s = s + (a - b)     <=>     s = i32(u32(s) + u32(a - b))
//
// `holders` are the variables and arrays that hold such sums.
ir::Block with_wrapping_sums(const ir::Block& block, const ir::VarSet& holders);

// The way back, for steps that compare or regroup sums again. Adds to `holders`.
ir::Block without_wrapping_sums(const ir::Block& block, ir::VarSet& holders);

}  // namespace heddle
