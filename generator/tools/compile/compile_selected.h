#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "generator/tools/options/options.h"
#include "generator/tools/compile/pipeline.h"

namespace heddle {

// Sees the program after each pass, and in the context's diagnostics all that was said so far.
using CompileObserver =
    std::function<void(std::string_view pass, const ir::Program&, const PassContext&)>;

// Runs the passes on one function, with the dumps that `options` ask for. A refusal is an error
// or, if `partial`, a warning. `marked` has the settings of the function's pragma.
std::optional<Compiled> compile_selected(const ir::Function& function, const Tuning& marked,
                                         const Options& options, bool partial,
                                         Diagnostics& diagnostics,
                                         const CompileObserver& after_each = {});

// Says that the inputs have nothing to translate.
Diagnostic nothing_selected(const Translation& translation, Severity severity);

}  // namespace heddle
