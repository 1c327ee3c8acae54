#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <utility>

#include "generator/tools/cli/command.h"
#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/compile/drop_in_text.h"
#include "generator/tools/compile/python_module.h"
#include "generator/tools/compile/target_files.h"
#include "generator/tools/output/depfile.h"
#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

void report_namesakes(const std::vector<ir::Program>& programs, const std::string& suffix,
                      Diagnostics& diagnostics) {
  std::map<std::string, ir::SourceLocation> seen;
  for (const ir::Program& program : programs) {
    const auto [first, is_new] = seen.emplace(program.host.name, program.host.location);
    if (is_new) continue;
    const ir::SourceLocation& here = program.host.location;
    const ir::SourceLocation& other = first->second;
    std::vector<Note> notes{{other, "this is the other"},
                            {{}, "give one of them another with '#pragma heddle name(NAME)'"}};
    if (here.file == other.file && here.line == other.line && here.column == other.column) {
      notes = {{{},
                "these instantiations differ in nothing that a name can show; mark a plain "
                "function that calls each"}};
    }
    diagnostics.report(
        {Severity::Error, here,
         fmt::format("two functions would have the launcher '{}{}'", program.host.name, suffix),
         std::move(notes), "duplicate-launcher"});
  }
}

Diagnostic needs_name(const Piece& piece) {
  return error_at(piece.function->location, "needs-name",
                  fmt::format("{} gets a public launcher only by name", piece.needs_name),
                  "mark it with '#pragma heddle name(NAME)', or use --drop-in or 'heddle run'");
}

std::vector<Compiled> compile_launchers(const Translation& translation, const Options& options,
                                        Diagnostics& diagnostics) {
  std::vector<Compiled> launchers;
  for (const Piece& piece : translation.functions) {
    if (!piece.function || piece.call_site) continue;
    if (!piece.needs_name.empty()) {
      report_refusal(needs_name(piece), piece.name, translation.partial, diagnostics);
      continue;
    }
    auto compiled =
        compile_selected(*piece.function, piece.tuning, options, translation.partial, diagnostics);
    if (compiled) launchers.push_back(std::move(*compiled));
  }
  return launchers;
}

OutputFile depfile_for(const std::vector<OutputFile>& outputs, const Translation& translation,
                       const Options& options) {
  std::vector<std::string> headers;
  for (const InputFile& input : translation.inputs) {
    llvm::append_range(headers, input.headers);
    // A source may include the header of its own launchers, and a build tool allows no cycle.
    std::erase_if(headers, [&](const std::string& header) {
      return llvm::any_of(outputs, [&](const auto& it) { return same_file(it.path, header); });
    });
  }
  for (const InputFile& input : translation.inputs) {
    llvm::append_range(headers, input.system_headers);
  }
  llvm::append_range(headers, options.settings_files());
  return {.path = options.depfile,
          .text = depfile_text(options.depfile_target, options.input.files, headers),
          .is_depfile = true};
}

// Writes nothing if it reports an error.
void generate(const Options& options, Diagnostics& diagnostics) {
  const Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return;
  if (translation.selected.empty()) {
    diagnostics.report(nothing_selected(translation, Severity::Error));
    return;
  }
  const std::vector<Compiled> launchers = compile_launchers(translation, options, diagnostics);
  const std::vector<ir::Program> programs = ir::mapped(launchers, &Compiled::lowered);
  report_namesakes(programs, options.suffix, diagnostics);
  const DropIn drop_in = compile_drop_in(translation, options, diagnostics);
  // A build that wants the host's floats still needs its drop-in files.
  const bool is_host_meant =
      options.input.wants_calls && llvm::any_of(diagnostics.all(), [](const auto& it) {
        return it.code == "float-environment";
      });
  if (programs.empty() && drop_in.regions.empty() && !is_host_meant && !drop_in.prefers_host &&
      !diagnostics.has_errors()) {
    diagnostics.report(error_at({}, "nothing-to-translate", "no function could be translated"));
  }
  if (diagnostics.has_errors()) return;

  const PythonModule python =
      options.python.empty() ? PythonModule() : python_module(launchers, options, diagnostics);
  const std::string source = drop_in.regions.empty() ? emit_source(programs, style_of(options),
                                                                   *options.target, python.entries)
                                                     : drop_in_file(drop_in, programs, options);
  std::vector<OutputFile> files;
  if (!options.python.empty()) files.push_back({options.python, python.text, python_first_line});
  if (!options.output.empty()) files.push_back({options.output, source});
  if (!options.header.empty()) {
    files.push_back({options.header, emit_header(programs, options)});
  }
  if (!options.helpers.empty())
    files.push_back({options.helpers, header_of(prelude_of({}, *options.target))});
  for (size_t i = 0; i < options.drop_ins.size(); ++i) {
    files.push_back({options.drop_ins[i], drop_in_user_file(translation.inputs[i], drop_in.calls[i],
                                                            drop_in.announcements[i])});
  }
  if (options.check) {
    check_files(files, diagnostics);
    return;
  }
  // It goes last, so that as a stamp it is never newer than an output that a crash left stale.
  if (!options.depfile.empty()) files.push_back(depfile_for(files, translation, options));
  write_files(files, translation.inputs);
  if (options.output.empty()) write_standard_output(source);
}

void set_suffix(Options& options, Value suffix) {
  if (!llvm::all_of(suffix, [](char c) { return llvm::isAlnum(c) || c == '_'; })) {
    throw UsageError(fmt::format("suffix '{}' cannot end a C name", suffix));
  }
  options.suffix = suffix;
  options.names_suffix = true;
}

constexpr auto gen_options = std::to_array<Option>({
    {"-o", "OUT", "write OUT and OUT.h (default: standard output)",
     [](Options& o, Value path) { o.output = path == "-" ? "" : path; }},
    {"--header", "NAME", "write the header under this name",
     [](Options& o, Value name) { o.header = name; }},
    {"--helpers", "FILE", "keep the helpers in this header, which outputs can share",
     [](Options& o, Value path) { o.helpers = path; }},
    {"--drop-in", "FILE", "also write the input, with calls to the device; once for each",
     [](Options& o, Value path) { o.drop_ins.push_back(path); }},
    {"--python", "FILE", "also write a Python module that calls the launchers",
     [](Options& o, Value path) { o.python = path; }},
    {"--suffix", "S", "end each launcher's name with S (default: _gpu or _cpu)", set_suffix, true},
    {"--check", "", "write nothing; print a diff and exit with 1 if a file is stale",
     [](Options& o, Value) { o.check = true; }},
    {"--depfile", "FILE", "list the files that were read, for Make or Ninja",
     [](Options& o, Value path) { o.depfile = path; }},
    {"--depfile-target", "NAME", "what depends on those files (default: OUT)",
     [](Options& o, Value name) { o.depfile_target = name; }},
});

void settle_header(Options& options) {
  const std::filesystem::path output = options.output;
  if (options.header.empty()) {
    if (!output.empty()) options.header = options.output + ".h";
  } else if (!std::filesystem::path(options.header).has_parent_path()) {
    options.header = (output.parent_path() / options.header).string();
  }
  if (!output.empty() && same_file(options.output, options.header)) {
    throw UsageError("the header and the output are one file");
  }
}

// From the output's folder, so that the two can move together.
void settle_helpers(Options& options) {
  namespace fs = std::filesystem;
  if (options.helpers.empty()) return;
  const fs::path output = fs::absolute(options.output.empty() ? "-" : options.output);
  options.helpers_include = fs::proximate(fs::absolute(options.helpers), output.parent_path());
  if (options.helpers_include.find_first_of("\"\n\r") != std::string::npos)
    throw UsageError(fmt::format("no #include can name '{}'", options.helpers));
}

void check_outputs_differ(const Options& options) {
  std::vector<std::string> paths{options.output, options.header, options.helpers, options.depfile,
                                 options.python};
  llvm::append_range(paths, options.drop_ins);
  std::erase(paths, "");
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    if (std::any_of(paths.begin(), path, [&](Value other) { return same_file(other, *path); })) {
      throw UsageError(fmt::format("'{}' is named for two outputs", *path));
    }
  }
}

void settle(Options& options) {
  if (!options.drop_ins.empty() && options.drop_ins.size() != options.input.files.size()) {
    throw UsageError("'--drop-in' rewrites one input; give it once for each, in their order");
  }
  if (options.output.empty() && (options.check || !options.depfile.empty())) {
    throw UsageError(fmt::format("'{}' needs '-o'", options.check ? "--check" : "--depfile"));
  }
  if (!options.python.empty() && options.output.empty()) throw UsageError("'--python' needs '-o'");
  if (!options.python.empty() && !options.drop_ins.empty())
    throw UsageError("'--python' calls launchers, and does not go with '--drop-in'");
  if (options.depfile.empty() && !options.depfile_target.empty()) {
    throw UsageError("'--depfile-target' needs '--depfile'");
  }
  if (options.depfile_target.empty()) options.depfile_target = options.output;
  options.input.wants_launchers = true;
  options.input.wants_calls = !options.drop_ins.empty();
  options.input.wants_announcements =
      options.input.wants_calls && options.target->platform != Platform::Cpu;
  settle_header(options);
  settle_helpers(options);
  check_outputs_differ(options);
}

int run(const Options& options, Diagnostics& diagnostics) {
  generate(options, diagnostics);
  return 0;
}

}  // namespace

const Command gen_command = {"gen",
                             "writes kernels and a launcher for each selected function",
                             "heddle gen blur.c -o blur.cu -- -I include",
                             gen_options,
                             settle,
                             run};

}  // namespace heddle
