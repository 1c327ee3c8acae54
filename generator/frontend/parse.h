#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generator/frontend/frontend.h"

namespace heddle::frontend {

// A function that is selected if it is marked, or else if nothing in any input is.
struct Candidate {
  SelectedFunction selected;
  std::string qualified_name;
  bool is_marked = false;
  std::optional<Diagnostic> refusal;
};

struct ParsedFile {
  InputFile input;
  std::vector<Candidate> candidates;
};

// Reports Clang's errors and faulty pragmas. Refusals stay with their candidates.
ParsedFile parse(const std::string& path, const FrontendRequest& request, Diagnostics& diagnostics);

}  // namespace heddle::frontend
