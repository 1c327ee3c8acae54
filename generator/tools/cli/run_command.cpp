#include <fmt/core.h>

#include <array>
#include <iostream>
#include <set>
#include <string>

#include "generator/target/string_literal.h"
#include "generator/tools/cli/command.h"
#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/compile/drop_in_text.h"
#include "generator/tools/compile/shared_flags.h"
#include "generator/tools/compile/target_files.h"
#include "generator/tools/harness/managed_heap.h"
#include "generator/tools/harness/run_program.h"
#include "generator/tools/output/output_files.h"
#include "ir/rewrite.h"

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

constexpr const char* open_scratch_pool = R"(static void heddle_open_scratch_pool() {
  if (void* cells = heddle::allocate_scratch(1, nullptr)) heddle::free_scratch(cells, nullptr);
}
)";

std::string timed_regions(const std::vector<DropInRegion>& regions) {
  bool uses_pool = false;
  std::string text;
  for (const DropInRegion& region : regions) {
    const ir::Function& host = region.program.host;
    const ir::SourceLocation& at = host.location;
    const bool has_scratch = needs_scratch(host);
    text += fmt::format(
        "static const heddle_runtime::TimedRegion timed_{0}(\"{0}\", \"{1}\", {2}{3});\n",
        region.entry, host.name,
        string_literal(at.file ? fmt::format("{}:{}", at.file->name, at.line) : ""),
        has_scratch ? ", heddle_open_scratch_pool" : "");
    uses_pool |= has_scratch;
  }
  return uses_pool ? open_scratch_pool + text : text;
}

// Nothing if it reports an error.
std::optional<DropInProgram> make_drop_in(const Options& options, Diagnostics& diagnostics) {
  Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  if (!options.stats_file.empty())
    check_is_no_input(options.stats_file, translation.inputs, options.settings_files());
  if (translation.selected.empty())
    diagnostics.report(nothing_selected(translation, Severity::Warning));
  rename_namesakes(translation.selected);
  const DropIn drop_in = compile_drop_in(translation, options, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;

  const SharedFlags shared = share_flags(options.input, translation.inputs);
  DropInProgram program{
      .compiler_flags = shared.flags,
      .kernel_text = emit_drop_in(drop_in.regions, style_of(options), *options.target) +
                     registrations(drop_in.listed),
      .target = options.target};
  for (size_t i = 0; i < translation.inputs.size(); ++i) {
    const InputFile& input = translation.inputs[i];
    program.sources.push_back(
        {input.source->name,
         shared.macros[i] + input.prologue +
             insert_calls(*input.source, input.language, drop_in.calls[i],
                          drop_in.announcements[i]) +
             input.epilogue,
         input.language == Language::C ? SourceLanguage::C : SourceLanguage::Cxx});
    ir::append(program.headers, input.headers);
  }
  if (options.time) program.kernel_text += timed_regions(drop_in.regions);
  if (options.managed_heap) give_managed_heap(program);
  return program;
}

constexpr auto own_options = std::to_array<Option>({
    emulate_option,
    {"--stats", "FILE", "write each function's launches, serial runs and bytes copied as JSON",
     [](Options& o, Value path) { o.stats_file = path; }},
    {"--time", "", "report each region's times, and the causes of large copies",
     [](Options& o, Value) { o.time = true; }},
    {"--managed-heap", "", "give the program's malloc family managed memory",
     [](Options& o, Value) { o.managed_heap = true; }},
    export_option,
});

void settle(Options& options) {
  if (!options.export_folder.empty() && (options.emulate || !options.stats_file.empty())) {
    throw UsageError("'--export' runs nothing, so it cannot go with '--emulate' or '--stats'");
  }
  if ((options.time || options.managed_heap) && options.target->platform == Platform::Cpu) {
    throw UsageError(
        "the CPU target copies nothing, so it takes neither '--time' nor '--managed-heap'");
  }
  options.input.wants_launchers = false;
  options.input.wants_calls = true;
  // The runtime cannot ask for the size of a managed block that is freed.
  options.input.wants_announcements =
      options.target->platform != Platform::Cpu && !options.managed_heap;
}

int run(const Options& options, Diagnostics& diagnostics) {
  const std::optional<DropInProgram> program = make_drop_in(options, diagnostics);
  if (!show_diagnostics(diagnostics, options) || !program) return exit_refused;
  return run_program(
      *program,
      {options.program_arguments, options.emulate, options.stats_file, options.export_folder},
      std::cerr);
}

}  // namespace

const Command run_command = {
    "run",
    "builds the program with the selected functions on the device, and runs it",
    "heddle run solver.c timer.c -- -DN=500 --- input.txt",
    own_options,
    settle,
    run};

}  // namespace heddle
