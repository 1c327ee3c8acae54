#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <filesystem>
#include <map>
#include <utility>

#include "generator/driver/compile_selected.h"
#include "generator/driver/drop_in_text.h"
#include "generator/driver/output_files.h"
#include "generator/driver/target_files.h"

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
      notes = {{{}, "a name serves one instantiation; mark a plain function that calls each"}};
    }
    diagnostics.report(
        {Severity::Error, here,
         fmt::format("two functions would have the launcher '{}{}'", program.host.name, suffix),
         std::move(notes), "duplicate-launcher"});
  }
}

Diagnostic needs_name(const Piece& piece) {
  return {Severity::Error,
          piece.function->location,
          fmt::format("{} gets a public launcher only by name", piece.needs_name),
          {{{}, "mark it with '#pragma heddle name(NAME)', or use --drop-in or 'heddle run'"}},
          "needs-name"};
}

std::vector<ir::Program> compile_launchers(const Translation& translation, const Options& options,
                                           Diagnostics& diagnostics) {
  std::vector<ir::Program> programs;
  for (const Piece& piece : translation.functions) {
    if (!piece.function || piece.call_site) continue;
    if (!piece.needs_name.empty()) {
      report_refusal(needs_name(piece), piece.name, translation.partial, diagnostics);
      continue;
    }
    auto compiled = compile_selected(*piece.function, options, translation.partial, diagnostics);
    if (compiled) programs.push_back(std::move(compiled->lowered));
  }
  report_namesakes(programs, options.suffix, diagnostics);
  return programs;
}

// Writes nothing if it reports an error.
void generate(const Options& options, Diagnostics& diagnostics) {
  const Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return;
  if (translation.selected.empty()) {
    diagnostics.report(nothing_selected(Severity::Error));
    return;
  }
  const std::vector<ir::Program> programs = compile_launchers(translation, options, diagnostics);
  const DropIn drop_in = compile_drop_in(translation, options, diagnostics);
  if (programs.empty() && drop_in.regions.empty() && !diagnostics.has_errors()) {
    diagnostics.report(
        {Severity::Error, {}, "no function could be translated", {}, "nothing-to-translate"});
  }
  if (diagnostics.has_errors()) return;

  const std::string source = drop_in.regions.empty() ? emit_source(programs, options)
                                                     : drop_in_file(drop_in, programs, options);
  std::vector<OutputFile> files;
  if (!options.output.empty()) files.push_back({options.output, source});
  if (!options.header.empty()) {
    files.push_back({options.header, emit_header(programs, options)});
  }
  if (!options.drop_in.empty()) {
    files.push_back({options.drop_in, drop_in_user_file(translation.inputs[0], drop_in.calls[0])});
  }
  write_files(files, translation.inputs);
  if (options.output.empty()) write_standard_output(source);
}

using Value = const std::string&;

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
    {"--drop-in", "FILE", "also write the input, with calls to the device, to FILE",
     [](Options& o, Value path) { o.drop_in = path; }},
    {"--suffix", "S", "end each launcher's name with S (default: _gpu or _cpu)", set_suffix},
});

void settle(Options& options) {
  if (!options.drop_in.empty() && options.input.files.size() > 1) {
    throw UsageError("'--drop-in' rewrites one input; run 'heddle gen' once for each");
  }
  options.input.wants_launchers = true;
  options.input.wants_calls = !options.drop_in.empty();
  const std::filesystem::path output = options.output;
  if (options.header.empty()) {
    if (!output.empty()) options.header = options.output + ".h";
  } else if (!std::filesystem::path(options.header).has_parent_path()) {
    options.header = (output.parent_path() / options.header).string();
  }
  if (!output.empty() && same_file(options.output, options.header)) {
    throw UsageError("the header and the output are one file");
  }
  for (const std::string& other : {options.output, options.header}) {
    if (!options.drop_in.empty() && !other.empty() && same_file(options.drop_in, other)) {
      throw UsageError(fmt::format("'{}' is named for two outputs", options.drop_in));
    }
  }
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
