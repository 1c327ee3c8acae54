// From C and C++ source files to one plain IR function for each selected function.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "generator/driver/diagnostics.h"
#include "generator/frontend/drop_in.h"
#include "ir/program.h"

namespace heddle {

struct FrontendRequest {
  std::vector<std::string> files;
  std::vector<std::string> flags;      // The user's compiler flags.
  std::vector<std::string> functions;  // Selected by name.
  bool partial = false;
};

struct InputFile {
  std::shared_ptr<const ir::SourceFile> source;
  Language language{};
  std::vector<std::string> headers;  // The user's own, by the paths that they were found under.
};

struct SelectedFunction {
  std::string name;
  size_t input = 0;                      // Its place in Translation::inputs.
  std::optional<ir::Function> function;  // Nothing where it was refused.
  CallSite call_site;
};

struct Translation {
  std::vector<InputFile> inputs;
  std::vector<SelectedFunction> functions;  // By input, then in source order.
  bool partial = false;                     // As requested, or because no function was marked.
};

// The result is whole only if no error was reported.
Translation translate(const FrontendRequest& request, Diagnostics& diagnostics);

// Reports an error or, in a partial translation, a warning that `function` stays on the host.
void report_refusal(Diagnostic refusal, const std::string& function, bool partial,
                    Diagnostics& diagnostics);

}  // namespace heddle
