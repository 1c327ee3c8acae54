// Which 64-bit integers are far from their type's ends, so that arithmetic on them may be
// rearranged. Any other may be a hash, or a sentinel such as LONG_MIN or SIZE_MAX.
#pragma once

#include "generator/analysis/integers/polynomial.h"
#include "ir/uses.h"

namespace heddle {

// What a guard holds a value to, so that it may count as small.
inline constexpr int64_t small_limit = int64_t{1} << 61;

ir::Expr is_far_from_limits(const ir::Expr& value);  // The test for that.

class SmallValues {
 public:
  // Its counter is small, and so is a variable that alone decides how often it runs.
  void learn_from(const ir::ForLoop& loop);
  void add(const ir::Var& var) { vars_.emplace(var.name, var); }

  bool has(const ir::Var& var) const { return vars_.contains(var.name); }
  bool has(const Polynomial& value) const;

  // Whether working the value out cannot overflow: it is small, or takes no arithmetic.
  bool is_safe(const Polynomial& value) const;

  // A spelling in which only the last step can overflow. Null if there is none.
  ir::Expr spelled(const Polynomial& value) const;

  // `gap op 0`, in a spelling that cannot overflow. Null if there is none.
  ir::Expr compared(ir::BinaryOp op, const Polynomial& gap) const;

 private:
  // sign * large + small, where the sign is 1, -1, or 0 if nothing is large.
  struct Parts {
    int64_t sign = 0;
    ir::Expr large;
    Polynomial small;
  };

  std::optional<Parts> parts_of(const Polynomial& value) const;
  bool has_term(const Polynomial::Term& term) const;
  bool has_factor(const ir::Expr& factor) const;

  ir::VarSet vars_;
};

}  // namespace heddle
