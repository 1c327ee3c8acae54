// `heddle run` builds every input with one list of flags, while -p gives each file its own.
#pragma once

#include <string>
#include <vector>

#include "generator/frontend/frontend.h"

namespace heddle {

struct SharedFlags {
  std::vector<std::string> flags;
  std::vector<std::string> macros;  // For each input, the lines that stand for its -D and -U.
};

// Throws UsageError if no one list would give each file the meaning that its own does.
SharedFlags share_flags(const FrontendRequest& request, const std::vector<InputFile>& inputs);

}  // namespace heddle
