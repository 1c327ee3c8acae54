// Which of a function's pointers are known never to meet, with no test at the launch.
#pragma once

#include <vector>

#include "generator/normalize/pointees.h"

namespace heddle {

class Overlaps {
 public:
  // Names must be unique.
  Overlaps(const ir::Function& function, bool assume_none);

  // Whether a store through one may change what is loaded through the other.
  bool may_meet(const ir::Var& one, const ir::Var& other) const;

 private:
  bool arrays_may_meet(const ir::Var& one, const ir::Var& other) const;

  std::vector<ir::Parameter> parameters_;
  Pointees pointees_;
  bool assume_none_;
};

}  // namespace heddle
