#pragma once

#include <optional>

#include "generator/driver/diagnostics.h"
#include "generator/driver/options.h"
#include "generator/harness/run_program.h"

namespace heddle {

// The program that `heddle run` builds, or nothing if it reports an error. Throws OutputError.
std::optional<DropInProgram> make_drop_in(const Options& options, Diagnostics& diagnostics);

RunOptions run_options(const Options& options);

}  // namespace heddle
