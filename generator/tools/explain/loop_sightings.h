// Where the loops of a function stand after one pass, on the paths that are taken when the
// launcher's guards hold.
#pragma once

#include <string>
#include <vector>

#include "generator/tools/explain/report.h"
#include "ir/uses.h"

namespace heddle::explain {

struct Sighting {
  ir::Stmt loop;  // A ForLoop, a While or a Dot.
  Runner runner{};
  std::vector<std::string> around;  // The counters of the loops outside it.
  ir::VarSet outputs;               // The arrays that its kernel changes.

  std::string counter() const;  // Empty for a While.
};

// The conditions of the guards in a function whose kernels have just been formed.
std::vector<ir::Expr> guards_in(const ir::Block& formed);

// Outermost first.
std::vector<Sighting> sightings_in(const ir::Block& block, const std::vector<ir::Expr>& guards);

}  // namespace heddle::explain
