// Runs an integer function, or its footprint, and records the cells that it touches.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "ir/program.h"

namespace heddle::footprint {

// Indices, by the name of the parameter that points to them.
using Cells = std::map<std::string, std::set<int64_t>>;

struct Trace {
  Cells touched, written, peeked;
  Cells possible;     // Not among `touched`, unless they are certain too.
  Cells overwritten;  // As a footprint says.
  Cells old;          // Of a function: those that it loads before it has stored them.
  int reports = 0;
  bool gave_up = false;
};

// Integer parameters take their values from `arguments`. Each array starts out as an endless run of
// pseudo-random values in [-2, 5]. With an argument named "rising", x[i] is 3 * i
// instead. One named "retry" makes this a second attempt.
Trace trace(const ir::Function& function, const std::map<std::string, int64_t>& arguments);

// The first and last cell of each array.
Cells hulls(Cells cells);

}  // namespace heddle::footprint
