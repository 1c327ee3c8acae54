#pragma once

#include <optional>

#include "generator/driver/options.h"
#include "generator/driver/pipeline.h"

namespace heddle {

// Runs the passes on one function, with the dumps that `options` ask for. A refusal is an error
// or, if `partial`, a warning.
std::optional<Compiled> compile_selected(const ir::Function& function, const Options& options,
                                         bool partial, Diagnostics& diagnostics);

// Says that the inputs have nothing to translate.
Diagnostic nothing_selected(Severity severity);

}  // namespace heddle
