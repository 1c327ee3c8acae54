#pragma once

#include <string>
#include <vector>

#include "generator/frontend/drop_in.h"

namespace heddle::frontend {

// What the file's extension may mean, likeliest first.
std::vector<Language> languages_of(const std::string& path);

// The command line with which Clang reads `path` as the user's compiler would, and writes nothing.
std::vector<std::string> clang_command(const std::string& path, Language language,
                                       const std::vector<std::string>& flags);

inline constexpr const char* stand_in_folder = "/heddle-stand-ins";

struct StandInHeader {
  std::string path;
  std::string text;
};

// Files that exist only for Clang, on the command's search path. They lead to those of gcc's own
// headers that Clang may lack, such as <omp.h>.
std::vector<StandInHeader> stand_in_headers();

}  // namespace heddle::frontend
