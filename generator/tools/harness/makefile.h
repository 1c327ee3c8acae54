// The Makefile of an exported program.
#pragma once

#include <string>
#include <vector>

#include "generator/support/files.h"
#include "generator/tools/harness/user_flags.h"

namespace heddle {

// All paths, those in the flags too, are as seen from the Makefile's folder.
struct MakefileInputs {
  std::vector<UserSource> sources;
  std::vector<Path> headers;
  Flags flags;
  Words units;               // In heddle/, for the target's compiler.
  bool has_support = false;  // In heddle/support.cpp.
  const Target* target = nullptr;
};

// Expects the kernels and the runtime in heddle/. Builds `program`, by way of heddle/objects/.
std::string makefile_text(const MakefileInputs& inputs);

}  // namespace heddle
