// The loops in a nest's body, where constants and at most one length of run time bound them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/analysis/nest.h"

namespace heddle {

class InnerLoops {
 public:
  static std::optional<InnerLoops> of(const Nest& nest);

  // The most trips of a loop, if the launcher decides them.
  const std::optional<Polynomial>& length() const { return length_; }
  // For the launcher: that each loop with fixed bounds has trips. domain() knows as much.
  const std::vector<ir::Expr>& have_trips() const { return have_trips_; }
  const Domain& domain() const { return domain_; }

  std::vector<ir::ForLoop> around(const Access& access) const;  // Outermost first.
  bool is_fixed(const ir::ForLoop& loop) const;

  // Whether nothing but the length, or that and the loops' counters, decides the value.
  bool follows_length(const Polynomial& value) const;
  bool is_inner(const ir::Expr& factor) const;

  // About how large such a value gets, and how often an access is made, up to this length.
  std::optional<int64_t> at_length(const Polynomial& value, int64_t length) const;
  int64_t steps_of(const Access& access, int64_t length) const;

 private:
  explicit InnerLoops(const Nest& nest) : domain_(nest.to_block()) {}
  bool add(const ir::ForLoop& loop);

  Domain domain_;
  std::map<std::string, ir::ForLoop> loops_;  // By their counters.
  std::optional<Polynomial> length_;
  std::vector<ir::Expr> have_trips_;
};

}  // namespace heddle
