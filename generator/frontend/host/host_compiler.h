// Asks the compiler that builds the user's file what its preprocessor knows.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "generator/support/process.h"

namespace heddle::frontend {

// Whether a system header lies among those of the C or C++ library, or of a compiler. Such headers
// suit themselves to the compiler that reads them. All else is the user's text.
bool is_library_header(const Path& header);

// Each answer is sought once, and not before it is needed. Throws std::runtime_error.
class HostCompiler {
 public:
  // `command` has the flags and the language, but no file.
  HostCompiler(Words command, std::string source);

  const std::string& name() const { return command_.front(); }

  // What follows the macro's name in its definition, if the compiler, its flags or a library header
  // of the source make one.
  std::optional<std::string> definition_of(const std::string& macro);

  // The number that `condition` stands for in an `#if` of a file in `folder`.
  std::string value_of(const std::string& condition, const Path& folder = ".");

 private:
  Words command_;
  std::string source_;
  std::optional<std::map<std::string, std::string>> definitions_;
  std::map<std::pair<std::string, Path>, std::string> values_;
};

}  // namespace heddle::frontend
