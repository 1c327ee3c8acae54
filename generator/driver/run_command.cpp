#include "generator/driver/run_command.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <utility>

#include "generator/driver/compile_selected.h"
#include "generator/driver/output_files.h"
#include "generator/emit/cuda_file.h"
#include "generator/footprint/footprint.h"

namespace heddle {
namespace {

// All regions share a file, so later namesakes of a static function become NAME_2, NAME_3 and so
// on.
void rename_namesakes(std::vector<SelectedFunction>& functions) {
  std::set<std::string> taken;
  std::vector<SelectedFunction*> namesakes;
  for (SelectedFunction& selected : functions) {
    if (selected.function && !taken.insert(selected.name).second) namesakes.push_back(&selected);
  }
  for (SelectedFunction* selected : namesakes) {
    std::string name = selected->name;
    for (int number = 2; !taken.insert(name).second; ++number) {
      name = fmt::format("{}_{}", selected->name, number);
    }
    if (selected->function) selected->function->name = name;
  }
}

std::optional<DropInRegion> region_of(const SelectedFunction& selected, const Options& options,
                                      bool partial, Diagnostics& diagnostics) {
  if (!selected.function) return std::nullopt;
  if (selected.call_site.obstacle) {
    report_refusal(*selected.call_site.obstacle, selected.name, partial, diagnostics);
    return std::nullopt;
  }
  std::optional<Compiled> compiled =
      compile_selected(*selected.function, options, partial, diagnostics);
  if (!compiled) return std::nullopt;
  std::optional<ir::Function> footprint = footprint_of(compiled->normal.host, diagnostics);
  if (!footprint) return std::nullopt;
  return DropInRegion{"heddle_region_" + selected.function->name, std::move(compiled->lowered),
                      std::move(*footprint)};
}

}  // namespace

std::optional<DropInProgram> make_drop_in(const Options& options, Diagnostics& diagnostics) {
  Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  if (!options.stats_file.empty()) check_is_no_input(options.stats_file, translation.inputs);
  if (translation.functions.empty()) diagnostics.report(nothing_selected(Severity::Warning));
  rename_namesakes(translation.functions);

  std::vector<DropInRegion> regions;
  std::vector<std::vector<DropInCall>> calls(translation.inputs.size());
  for (const SelectedFunction& selected : translation.functions) {
    auto region = region_of(selected, options, translation.partial, diagnostics);
    if (!region) continue;
    calls[selected.input].push_back({region->entry, selected.call_site});
    regions.push_back(std::move(*region));
  }
  if (diagnostics.has_errors()) return std::nullopt;

  DropInProgram program{.compiler_flags = options.input.flags,
                        .cuda_text = emit_drop_in_source(regions)};
  for (size_t i = 0; i < translation.inputs.size(); ++i) {
    const InputFile& input = translation.inputs[i];
    program.sources.push_back(
        {input.source->name, insert_calls(*input.source, input.language, calls[i]),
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
