// Builds a drop-in program in an empty folder. Each function returns the executable.
#pragma once

#include "generator/support/files.h"
#include "generator/tools/harness/run_program.h"

namespace heddle {

Path build_for_emulator(const DropInProgram& program, const Path& folder);

Path build_for_gpu(const DropInProgram& program, const Path& compiler, const Path& folder);

// If `is_checked`, the generated code runs under the sanitizers, as it does on the emulator.
Path build_for_cpu(const DropInProgram& program, bool is_checked, const Path& folder);

}  // namespace heddle
