#include "generator/tools/cli/trial_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <optional>

#include "generator/tools/compile/target_files.h"
#include "generator/tools/harness/toolchain.h"
#include "generator/tools/trial/trial_text.h"
#include "templates/trial/pins.h"

namespace heddle {
namespace {

using heddle_trial::Task;

std::optional<Diagnostic> why_not_timed(const Options& options) {
  const Toolchain toolchain = toolchain_for(options.target->platform);
  if (!toolchain.has_device() || !options.export_folder.empty()) return std::nullopt;
  const bool has_card = has_gpu(*options.target);
  if (has_card && find_compiler(toolchain)) return std::nullopt;
  return error_at(
      {}, "no-gpu",
      fmt::format("'heddle {}' needs {}, and none was found", options.words.front(),
                  has_card ? toolchain.compiler : "a GPU"),
      "add '--export DIR', and on a machine with a GPU run 'make -C DIR && DIR/program'");
}

// Now, so that no mistake waits for a build, or for another machine.
void check_pins(Task task, const std::vector<Subject>& subjects, const Options& options) {
  std::vector<heddle_trial::Signature> functions;
  for (const Subject& subject : subjects) {
    functions.push_back({subject.name()});
    for (const SubjectArgument& it : subject.arguments) {
      heddle_trial::Signature::Entry entry = {it.name, it.role};
      for (const CallerField& field : it.layout.fields) entry.scalars.push_back(scalar_of(field));
      functions.back().parameters.push_back(entry);
    }
  }
  // An exported program can still be given its sizes.
  const bool needs_sizes = task != Task::Verify && options.export_folder.empty();
  try {
    check_request(heddle_trial::read_request(options.trial.passed_on), functions, needs_sizes);
  } catch (const heddle_trial::BadRequest& error) {
    throw UsageError(error.what());
  }
}

// Tells the program how the user would run it again.
Words repeat_arguments(const Options& options) {
  const auto flags = std::ranges::find(options.words, "--");
  Words arguments = {"--repeat-with", heddle_trial::for_shell(Words{"heddle"} +
                                                              Words(options.words.begin(), flags))};
  if (options.input.flags.empty()) return arguments;
  return arguments + Words{"--repeat-flags", heddle_trial::for_shell(options.input.flags)};
}

}  // namespace

void pass_on(const char* option, Options& options, const std::string& value) {
  try {
    heddle_trial::read_request({option, value});
  } catch (const heddle_trial::BadRequest& error) {
    throw UsageError(error.what());
  }
  options.trial.passed_on.insert(options.trial.passed_on.end(), {option, value});
}

void settle_trial(Options& options) {
  if (!options.export_folder.empty() && options.emulate) {
    throw UsageError("'--export' runs nothing, so it cannot go with '--emulate'");
  }
  options.input.wants_callers = true;
}

ir::SourceFile fresh_code(const std::vector<Subject>& subjects, const Options& options) {
  const auto programs = ir::mapped(subjects, [](const Subject& it) { return it.compiled.lowered; });
  return {"the output of heddle gen", emit_source(programs, options)};
}

int run_trial(Task task, const Options& options, Diagnostics& diagnostics,
              const PrepareTrial& prepare) {
  if (const auto error = task == Task::Verify ? std::nullopt : why_not_timed(options)) {
    diagnostics.report(*error);
    return exit_refused;
  }
  const Translation translation = translate(options.input, diagnostics);
  if (diagnostics.has_errors()) return exit_refused;
  std::vector<Subject> subjects = find_subjects(translation, options, diagnostics);
  if (!show_diagnostics(diagnostics, options)) return exit_refused;
  check_pins(task, subjects, options);
  const ir::SourceFile emitted = prepare(subjects);
  if (!show_diagnostics(diagnostics, options)) return exit_refused;
  return run_program(trial_program(task, subjects, emitted, translation.inputs, options),
                     {.arguments = repeat_arguments(options),
                      .emulate = options.emulate,
                      .export_folder = options.export_folder},
                     std::cerr);
}

}  // namespace heddle
