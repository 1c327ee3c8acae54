// Builds a drop-in program in an empty folder. Each function returns the executable.
#pragma once

#include <optional>

#include "generator/harness/files.h"
#include "generator/harness/run_program.h"

namespace heddle {

Path build_for_emulator(const DropInProgram& program, const Path& folder);

Path build_for_gpu(const DropInProgram& program, const Path& nvcc, const std::string& arch,
                   const Path& folder);

// $NVCC, or else the one on the path, or else the toolkit's in its usual place.
std::optional<Path> find_nvcc();

}  // namespace heddle
