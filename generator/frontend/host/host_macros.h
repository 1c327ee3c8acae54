// Shows the user's text the macros of the host compiler, while library headers keep Clang's.
//
//   #include <stdio.h>     // Sees __GNUC__ as 4, and __clang__.
//   #if __GNUC__ >= 5      // Sees 12, as gcc 12 would.
//
// A reading notes each macro that the user's text looks at and did not define. If there is one, the
// host compiler is asked. Where it differs, the file is read again, with its definition swapped in
// whenever the preprocessor is in the user's text.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <optional>
#include <string>

#include "generator/frontend/host/host_compiler.h"

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace heddle::frontend {

class MacroWatcher;

// What one reading of a file hands to the next.
struct HostMacros {
  HostCompiler& compiler;
  // The host's definitions, where they are not Clang's. Nothing stands for "undefined".
  std::map<std::string, std::optional<std::string>> differing;
};

struct Unanswered {
  clang::SourceLocation where;
  std::string macro;
  std::string why;
};

struct MacroFindings {
  bool needs_another_reading = false;
  std::optional<Unanswered> unanswered;
  std::string flag_macros;     // See InputFile.
  std::string other_compiler;  // See Reading.
};

// The preprocessor owns the result.
MacroWatcher& watch_macros(clang::Preprocessor& preprocessor, HostMacros& host);

// For each token that the preprocessor reads for itself, as in a directive.
void show_inner_token(MacroWatcher& watcher, const clang::Token& token);

// At the end of the file. It may add to the host's differing macros.
MacroFindings compare_with_host(MacroWatcher& watcher);

}  // namespace heddle::frontend
