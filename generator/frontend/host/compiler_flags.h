#pragma once

#include <string>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/frontend/host/host_compiler.h"

namespace heddle::frontend {

// What the last -x or the file's extension may mean, likeliest first.
std::vector<Language> languages_of(const std::string& path, const Words& flags);

// How the user's compiler builds one file.
struct Compilation {
  std::string path;
  Language language{};
  Words compiler;  // May hold flags too, as in CC="gcc -m32".
  Words flags;
};

Compilation compilation_of(const std::string& path, Language language,
                           const FrontendRequest& request);

// The command line with which the user's compiler preprocesses, but for the file.
Words host_command(const Compilation& compilation);

// The command line with which Clang reads the file as `host` would, and writes nothing. Throws
// std::runtime_error if that cannot be asked what a flag means to it.
Words clang_command(const Compilation& compilation, HostCompiler& host);

bool has_x87_floats(const Compilation& compilation);

inline constexpr const char* stand_in_folder = "/heddle-stand-ins";

struct StandInHeader {
  std::string path;
  std::string text;
};

// Files that exist only for Clang, on the command's search path. They lead to those of gcc's own
// headers that Clang may lack, such as <omp.h>.
std::vector<StandInHeader> stand_in_headers();

}  // namespace heddle::frontend
