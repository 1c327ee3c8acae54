#include "generator/driver/gen_command.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "generator/driver/compile_selected.h"
#include "generator/driver/output_files.h"
#include "generator/emit/cuda_file.h"

namespace heddle {
namespace {

void report_namesakes(const std::vector<ir::Program>& programs, const std::string& suffix,
                      Diagnostics& diagnostics) {
  std::map<std::string, ir::SourceLocation> seen;
  for (const ir::Program& program : programs) {
    const auto [first, is_new] = seen.emplace(program.host.name, program.host.location);
    if (is_new) continue;
    diagnostics.report(
        {Severity::Error,
         program.host.location,
         fmt::format("two functions would have the launcher '{}{}'", program.host.name, suffix),
         {{first->second, "this is the other"}, {{}, "rename one of them"}}});
  }
}

}  // namespace

void generate(const Options& options, Diagnostics& diagnostics) {
  const Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return;
  if (translation.functions.empty()) {
    diagnostics.report(nothing_selected(Severity::Error));
    return;
  }

  std::vector<ir::Program> programs;
  for (const SelectedFunction& selected : translation.functions) {
    if (!selected.function) continue;
    auto compiled = compile_selected(*selected.function, options, translation.partial, diagnostics);
    if (compiled) programs.push_back(std::move(compiled->lowered));
  }
  report_namesakes(programs, options.suffix, diagnostics);
  if (programs.empty() && !diagnostics.has_errors()) {
    diagnostics.report({Severity::Error, {}, "no function could be translated"});
  }
  if (diagnostics.has_errors()) return;

  const std::string source = emit_cuda_source(programs, options.suffix);
  std::vector<OutputFile> files;
  if (!options.output.empty()) files.push_back({options.output, source});
  if (!options.header.empty()) {
    files.push_back({options.header, emit_cuda_header(programs, options.suffix)});
  }
  write_files(files, translation.inputs);
  if (options.output.empty()) write_standard_output(source);
}

}  // namespace heddle
