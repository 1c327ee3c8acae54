#pragma once

#include "generator/driver/diagnostics.h"
#include "generator/driver/options.h"

namespace heddle {

// `heddle gen`. Writes nothing if it reports an error. Throws OutputError.
void generate(const Options& options, Diagnostics& diagnostics);

}  // namespace heddle
