#include "generator/driver/run_command.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <utility>

#include "generator/driver/compile_selected.h"
#include "generator/driver/drop_in_text.h"
#include "generator/driver/output_files.h"
#include "generator/driver/shared_flags.h"

namespace heddle {
namespace {

// Statistics are kept by name, so later namesakes of a function become NAME_2, NAME_3 and so on.
void rename_namesakes(std::vector<std::string>& names) {
  std::set<std::string> taken;
  std::vector<std::string*> namesakes;
  for (std::string& name : names) {
    if (!taken.insert(name).second) namesakes.push_back(&name);
  }
  for (std::string* name : namesakes) {
    const std::string stem = *name;
    for (int number = 2; !taken.insert(*name).second; ++number) {
      *name = fmt::format("{}_{}", stem, number);
    }
  }
}

// A function that stays on the host has no region to enter it in the statistics.
std::string registrations(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    text += fmt::format("static const heddle_runtime::Registration selected_{0}(\"{0}\");\n", name);
  }
  return text;
}

}  // namespace

std::optional<DropInProgram> make_drop_in(const Options& options, Diagnostics& diagnostics) {
  Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  if (!options.stats_file.empty()) check_is_no_input(options.stats_file, translation.inputs);
  if (translation.selected.empty()) diagnostics.report(nothing_selected(Severity::Warning));
  rename_namesakes(translation.selected);
  const DropIn drop_in = compile_drop_in(translation, options, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;

  const SharedFlags shared = share_flags(options.input, translation.inputs);
  DropInProgram program{
      .compiler_flags = shared.flags,
      .cuda_text = emit_drop_in_source(drop_in.regions) + registrations(translation.selected)};
  for (size_t i = 0; i < translation.inputs.size(); ++i) {
    const InputFile& input = translation.inputs[i];
    program.sources.push_back(
        {input.source->name,
         shared.macros[i] + insert_calls(*input.source, input.language, drop_in.calls[i]),
         input.language == Language::C ? SourceLanguage::C : SourceLanguage::Cxx});
    program.headers.insert(program.headers.end(), input.headers.begin(), input.headers.end());
  }
  return program;
}

RunOptions run_options(const Options& options) {
  return {.arguments = options.program_arguments,
          .emulate = options.emulate,
          .stats_file = options.stats_file,
          .export_folder = options.export_folder,
          .arch = std::string(options.target->arch)};
}

}  // namespace heddle
