#include "generator/frontend/frontend.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "generator/frontend/caller.h"
#include "generator/frontend/parse.h"
#include "generator/support/errors.h"

namespace heddle {
namespace {

using frontend::Candidate;
using frontend::ParsedFile;

void report_unknown_names(const std::vector<std::string>& names,
                          const std::vector<ParsedFile>& files, Diagnostics& diagnostics) {
  std::vector<std::string_view> defined;
  for (const ParsedFile& file : files) {
    for (const Candidate& candidate : file.candidates) ir::append(defined, candidate.aliases);
  }
  for (const std::string& name : names) {
    if (std::ranges::find(defined, name) != defined.end()) continue;
    const auto nearest = nearest_name(name, defined);
    diagnostics.report(error_at({}, "unknown-function",
                                fmt::format("no input defines a function named '{}'", name),
                                nearest ? fmt::format("did you mean '{}'?", *nearest) : ""));
  }
}

void report_host_loop(frontend::Untranslated refusal, bool partial, Diagnostics& diagnostics) {
  refusal.reason.severity = partial ? Severity::Warning : Severity::Error;
  refusal.reason.notes.push_back(
      {refusal.loop,
       partial ? "this loop stays on the host" : "--partial would leave this loop on the host"});
  diagnostics.report(std::move(refusal.reason));
}

void add_selected(Candidate candidate, Translation& translation, Diagnostics& diagnostics) {
  if (candidate.is_quiet) {
    for (const auto& [reason, loop] : std::exchange(candidate.refusals, {})) {
      translation.host_code.push_back({candidate.name, translation.inputs.size(), reason, loop});
      if (loop.file) diagnostics.remark(loop, "this loop stays on the host: " + reason.message);
    }
    if (candidate.pieces.empty()) return;
  }
  for (Diagnostic& warning : candidate.warnings) diagnostics.report(std::move(warning));
  for (frontend::Untranslated& refusal : candidate.refusals) {
    translation.host_code.push_back(
        {candidate.name, translation.inputs.size(), refusal.reason, refusal.loop});
    const bool may_stay = translation.partial || refusal.reason.severity == Severity::Warning;
    if (refusal.loop.file) {
      report_host_loop(std::move(refusal), may_stay, diagnostics);
    } else {
      report_refusal(std::move(refusal.reason), candidate.name, may_stay, diagnostics);
    }
  }
  if (candidate.pieces.empty()) candidate.pieces.emplace_back();
  for (Piece& piece : candidate.pieces) {
    piece.name = candidate.name;
    piece.owner = translation.selected.size();
    piece.input = translation.inputs.size();
    translation.functions.push_back(std::move(piece));
  }
  translation.selected.push_back(candidate.name);
}

bool mentions(const Piece& piece, const std::string& name) {
  const auto has_it = [&](const std::string& text) { return text.find(name) != std::string::npos; };
  return (piece.caller && has_it(piece.caller->body)) ||
         (piece.call_site &&
          std::ranges::any_of(piece.call_site->arguments, has_it, &CallArgument::text)) ||
         std::ranges::any_of(piece.parts, [&](const Piece& it) { return mentions(it, name); });
}

// An input gains a function for the address of each global that another's calls pass.
void share_globals(const std::vector<ParsedFile>& files, Translation& translation) {
  const auto add_once = [](const std::string& line, std::string& text) {
    if (text.find(line) == std::string::npos) text += line;
  };
  for (size_t input = 0; input < files.size(); ++input) {
    if (!files[input].imports) continue;
    for (const frontend::ImportedGlobal& global : *files[input].imports) {
      if (std::ranges::none_of(translation.functions, [&](const Piece& it) {
            return it.input == input && mentions(it, global.accessor);
          }))
        continue;
      InputFile& home = translation.inputs[global.input];
      const bool is_cxx = home.language == Language::Cxx;
      const std::string head =
          fmt::format("{}void* {}(void)", is_cxx ? "extern \"C\" " : "", global.accessor);
      add_once(head + ";\n", translation.inputs[input].prologue);
      add_once(fmt::format("\n{0};\n{0} {{ return (void*){1}({2}); }}\n", head,
                           is_cxx ? "__builtin_addressof" : "&", global.name),
               home.epilogue);
    }
  }
}

}  // namespace

std::vector<std::string> FrontendRequest::flags_of(const std::string& file) const {
  const auto own = own_commands.find(file);
  if (own == own_commands.end()) return flags;
  std::vector<std::string> all = own->second.flags;
  ir::append(all, flags);
  return all;
}

std::vector<ir::Function*> functions_of(std::span<Piece> pieces) {
  std::vector<ir::Function*> functions;
  for (Piece& piece : pieces) {
    if (piece.function) functions.push_back(&*piece.function);
    ir::append(functions, functions_of(piece.parts));
  }
  return functions;
}

Translation translate(const FrontendRequest& request, Diagnostics& diagnostics) {
  std::vector<ParsedFile> files = frontend::parse(request, diagnostics);
  for (const auto* names : {&request.functions, &request.excluded}) {
    if (!diagnostics.has_errors()) report_unknown_names(*names, files, diagnostics);
  }
  if (diagnostics.has_errors()) return {};
  frontend::keep_read_status_on_host(files);

  const bool any_marked = std::ranges::any_of(files, [](const ParsedFile& file) {
    return std::ranges::any_of(file.candidates, &Candidate::is_marked);
  });
  Translation translation{.partial = request.partial || !any_marked, .has_marks = any_marked};
  for (ParsedFile& file : files) {
    for (Candidate& candidate : file.candidates) {
      if (!candidate.is_wanted || (any_marked && !candidate.is_marked)) continue;
      add_selected(std::move(candidate), translation, diagnostics);
    }
    translation.inputs.push_back(std::move(file.input));
  }
  share_globals(files, translation);
  const bool is_whole = !diagnostics.has_errors();
  for (const Expectation& it : request.expected) {
    if (auto error = set_expectation(it, functions_of(translation.functions), !is_whole))
      diagnostics.report(std::move(*error));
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
