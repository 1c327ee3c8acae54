// Gives every loop of the inputs a verdict, by translating them up to three times: as `heddle gen`
// does; as --drop-in does, for the functions that it refuses; and with the rest selected.
#pragma once

#include "generator/tools/explain/report.h"
#include "generator/tools/options/options.h"

namespace heddle::explain {

// Reports only what stops the survey, such as source that does not compile.
Report survey(const Options& options, Diagnostics& diagnostics);

}  // namespace heddle::explain
