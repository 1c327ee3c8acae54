#include "generator/frontend/frontend.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/parse.h"

namespace heddle {
namespace {

using frontend::Candidate;
using frontend::ParsedFile;

template <typename Predicate>
bool any_candidate(const std::vector<ParsedFile>& files, Predicate predicate) {
  return std::ranges::any_of(files, [&](const ParsedFile& file) {
    return std::ranges::any_of(file.candidates, predicate);
  });
}

void report_unknown_names(const std::vector<std::string>& names,
                          const std::vector<ParsedFile>& files, Diagnostics& diagnostics) {
  for (const std::string& name : names) {
    const bool is_defined = any_candidate(files, [&](const Candidate& candidate) {
      return candidate.selected.name == name || candidate.qualified_name == name;
    });
    if (is_defined) continue;
    diagnostics.report(
        {Severity::Error, {}, fmt::format("no input defines a function named '{}'", name)});
  }
}

}  // namespace

Translation translate(const FrontendRequest& request, Diagnostics& diagnostics) {
  std::vector<ParsedFile> files;
  files.reserve(request.files.size());
  for (const std::string& path : request.files) {
    files.push_back(frontend::parse(path, request, diagnostics));
  }
  if (!diagnostics.has_errors()) report_unknown_names(request.functions, files, diagnostics);
  if (diagnostics.has_errors()) return {};

  const bool any_marked =
      any_candidate(files, [](const Candidate& candidate) { return candidate.is_marked; });
  Translation translation{.partial = request.partial || !any_marked};
  for (ParsedFile& file : files) {
    for (Candidate& candidate : file.candidates) {
      if (any_marked && !candidate.is_marked) continue;
      if (candidate.refusal) {
        report_refusal(*candidate.refusal, candidate.selected.name, translation.partial,
                       diagnostics);
      }
      candidate.selected.input = translation.inputs.size();
      translation.functions.push_back(std::move(candidate.selected));
    }
    translation.inputs.push_back(std::move(file.input));
  }
  return translation;
}

void report_refusal(Diagnostic refusal, const std::string& function, bool partial,
                    Diagnostics& diagnostics) {
  refusal.severity = partial ? Severity::Warning : Severity::Error;
  if (partial) refusal.notes.push_back({{}, fmt::format("'{}' stays on the host", function)});
  diagnostics.report(std::move(refusal));
}

}  // namespace heddle
