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

// Outermost first.
std::vector<Sighting> sightings_in(const ir::Block& block);

}  // namespace heddle::explain
