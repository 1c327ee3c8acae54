// What is known of a statement at the start of the code that holds it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::footprint {

struct Site {
  std::shared_ptr<const ir::VarSet> changed;  // By the code.
  ir::Substitution values;                    // Of variables that keep their first one.
  std::vector<ir::ForLoop> loops;             // Outermost first, with their bounds written out.
  std::vector<ir::Expr> conditions;           // All are known at the start.
  // Whether it runs in every iteration of those loops, if those conditions hold.
  bool is_sure = true;

  ir::Expr written_out(const ir::Expr& expr) const { return substitute(expr, values); }

  // Takes what is written out. Memory may change, so no load is known.
  bool is_known(const ir::Expr& expr) const;

  // Whether both are sure, and run in the same iterations.
  bool is_beside(const Site& other) const;

  Site without_values() const { return {changed, {}, loops, conditions, is_sure}; }
};

using SiteVisitor = std::function<void(const ir::Stmt& stmt, const Site& site)>;

// The code's names must be unique. In the order of the text, and each statement before those in its
// bodies.
void visit_sites(const ir::Block& code, const SiteVisitor& visitor);

// If `condition` holds, the subscripts take each value from `first` to `last`, and no other.
struct DenseRange {
  ir::Expr condition, first, last;
  bool operator==(const DenseRange&) const = default;
};

// Of `subscript` with its neighbours among `others`, as a[2 * i] is with a[2 * i + 1]. All are
// written out, and are used wherever the site is reached.
std::optional<DenseRange> dense_range(Polynomial subscript, const std::vector<Polynomial>& others,
                                      const Site& site);

}  // namespace heddle::footprint
