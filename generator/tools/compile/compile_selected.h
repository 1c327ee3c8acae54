#pragma once

#include <optional>

#include "generator/tools/compile/pipeline.h"
#include "generator/tools/options/options.h"

namespace heddle {

// Runs the passes on one function, with the dumps that `options` ask for. A refusal is an error
// or, if `partial`, a warning. `marked` has the settings of the function's pragma.
std::optional<Compiled> compile_selected(const ir::Function& function, const Tuning& marked,
                                         const Options& options, bool partial,
                                         Diagnostics& diagnostics,
                                         const PassObserver& after_each = {});

// The same for a drop-in call. Its slow paths are left as they are, even under --require-parallel.
std::optional<Compiled> compile_region(const ir::Function& function, const Tuning& marked,
                                       const Options& options, bool partial,
                                       Diagnostics& diagnostics,
                                       const PassObserver& after_each = {});

// Says that the inputs have nothing to translate.
Diagnostic nothing_selected(const Translation& translation, Severity severity);

}  // namespace heddle
