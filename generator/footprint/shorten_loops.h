// Runs only those iterations of a loop at which its reports reach their extremes. The hulls stay
// exact, since each iteration that is run is one of the C's.
//
//   for i in [b, e): read x[2 * i]              =>    for i in {b, e - 1}: ..
//   for i in [b, e): if i < m: read x[i]        =>    for i in {b, m - 1, m, e - 1}: ..
//   for i in [b, e): read x[i % w]              =>    for each run of one quotient: its two ends
//   for t in [b, e): write p[0]; swap(p, q)     =>    until (p, q) repeats, and then what is left
#pragma once

#include <optional>

#include "generator/analysis/integers/ranges.h"
#include "ir/names.h"
#include "ir/stmt.h"
#include "ir/uses.h"

namespace heddle::footprint {

// What a loop is left to cost.
enum class Cost : uint8_t {
  Fixed,   // The same at any size.
  ByRuns,  // Less than its trips, but it may grow with them.
};

class Shortener {
 public:
  // `sliced` is a result of slice(), with unique names. Loops that are given later are its own, or
  // parts of them.
  Shortener(const ir::Block& sliced, ir::Names& names);

  // Takes a loop whose inner ones are done.
  std::optional<ir::Block> shortened(const ir::Stmt& stmt, Cost cost);

  // Every loop that can be, from the inside out.
  ir::Block all_shortened(const ir::Block& block);

  // Nothing unless the cost of the whole block becomes fixed.
  std::optional<ir::Block> closed(const ir::Block& block);

  // The last step. The loops that remain are serial.
  ir::Block finished(const ir::Block& block) const;

  // Notes the ranges of the counters in new code.
  void learn(const ir::Block& block);
  // A copy whose variables have new names, so that none can hide the original's.
  ir::Block renewed(ir::Block block);
  const Ranges& ranges() const { return ranges_; }

 private:
  std::optional<ir::Block> at_points(const ir::ForLoop& loop, int64_t* period);
  std::optional<ir::Block> by_phases(const ir::ForLoop& loop, int64_t period, Cost cost);
  std::optional<ir::Block> by_runs(const ir::ForLoop& loop);
  std::optional<ir::Block> until_repeat(const ir::ForLoop& loop);
  ir::Block visiting(const ir::ForLoop& loop, const std::vector<ir::Expr>& points);
  ir::Var new_point(const ir::Var& counter, const char* suffix);

  ir::Names& names_;
  Ranges ranges_;
  ir::VarSet points_;  // Variables whose values may be far out of any range.
};

// Whether its iterations can be taken in any order and number: nothing but reports leaves it.
bool stands_alone(const ir::ForLoop& loop);

}  // namespace heddle::footprint
