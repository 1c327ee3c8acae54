// Writes a folder that builds with make and the target's compiler alone.
#pragma once

#include <string>

#include "generator/support/files.h"
#include "generator/tools/harness/run_program.h"

namespace heddle {

// Replaces an earlier export. If any other file is in the way, throws before writing anything.
void export_program(const DropInProgram& program, const Path& folder);

}  // namespace heddle
