// Hands each of the user's compiler flags to the step that needs it.
#pragma once

#include <string>

#include "generator/support/process.h"
#include "generator/tools/harness/run_program.h"

namespace heddle {

struct Flag {
  std::string option;
  std::string value;  // Of an option that takes one, whether or not the user joined the two.

  bool names_include_folder() const;
  bool names_included_file() const;
  bool names_path() const;
};

using Flags = std::vector<Flag>;

Flags parse_flags(const Words& words);

// With what makes the results those of a plain build.
Words compile_flags(const Flags& flags, SourceLanguage language);

Words link_flags(const Flags& flags);
Words nvcc_link_flags(const Flags& flags);

}  // namespace heddle
