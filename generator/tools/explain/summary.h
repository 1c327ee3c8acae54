// Ranks a program's nests by a guess at their work, which needs no translation: operations times
// trips, through the calls of all the inputs.
#pragma once

#include <vector>

#include "generator/tools/explain/report.h"

namespace heddle::explain {

// From the report's inputs and loops, with the most work first.
std::vector<NestReport> summary_of(const Report& report);

}  // namespace heddle::explain
