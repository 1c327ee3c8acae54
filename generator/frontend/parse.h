#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/frontend/status_flow.h"

namespace heddle::frontend {

struct Untranslated {
  Diagnostic reason;
  ir::SourceLocation loop;  // None if it is the whole function that stays on the host.
};

// A function that is selected if it is marked, or else if nothing in any input is.
struct Candidate {
  std::string name;
  std::vector<std::string> aliases;  // What --function may call it.
  bool is_marked = false;
  bool is_quiet = false;  // As in Piece.
  bool is_wanted = true;  // If not, it has only its aliases, for a hint.
  unsigned body = 0;      // Where that starts, in Clang's encoding. Instantiations share it.
  std::vector<Piece> pieces;
  std::vector<Untranslated> refusals;
  std::vector<Diagnostic> warnings;
};

// A global of another input, which a callee from there uses.
struct ImportedGlobal {
  size_t input = 0;
  std::string name;      // In that input.
  std::string accessor;  // The function that it gains, to give the address.
};

struct ParsedFile {
  InputFile input;
  std::vector<Candidate> candidates;
  std::vector<Routine> routines;                       // Only under drop-in.
  std::optional<std::vector<ImportedGlobal>> imports;  // Nothing if it takes no callee.
};

// Reports Clang's errors and faulty pragmas. Refusals stay with their candidates.
std::vector<ParsedFile> parse(const FrontendRequest& request, Diagnostics& diagnostics);

}  // namespace heddle::frontend
