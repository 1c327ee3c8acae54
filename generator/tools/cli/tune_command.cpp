#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <iostream>

#include "generator/tools/cli/trial_command.h"
#include "generator/tools/trial/candidates.h"
#include "templates/trial/request.h"

namespace heddle {
namespace {

using namespace trial_option;

constexpr auto own_options = std::to_array<Option>({
    arg,
    range,
    size,
    shift,
    seed,
    {"-o", "FILE", "keep the best settings in FILE (default: heddle.tuning)",
     [](Options& o, Value path) { pass_on("-o", o, path); }},
    {"--seconds", "N", "stop a function's search after this long (default: 240)",
     [](Options& o, Value value) { pass_on("--seconds", o, value); }},
    export_option,
});

// What an earlier search found is one more candidate. The default is what the passes choose.
void settle(Options& options) {
  if (options.target->platform == Platform::Cpu)
    throw UsageError("the target cpu has no settings to tune");
  settle_trial(options);
  const std::string output = heddle_trial::read_request(options.trial.passed_on).output;
  std::error_code ignored;
  if (options.tuning.path.empty() && std::filesystem::is_regular_file(output, ignored) &&
      !std::filesystem::is_empty(output, ignored)) {
    options.tuning.file = read_tuning_file(output);
  }
}

void add_candidates(Subject& subject, const TuningFile& earlier, const Options& options) {
  const TuningEntry* entry = earlier.find(subject.name(), options.target->arch);
  std::cerr << fmt::format("heddle: generating candidates for '{}'\n", subject.name());
  Candidates found = find_candidates(subject, entry != nullptr ? entry->tuning : Tuning{}, options);
  std::cerr << fmt::format(
      "  {} are kept; {} break a limit of {}, and {} would add bank conflicts\n",
      found.kept.size() - 1, found.impossible, options.target->arch, found.conflicting);
  subject.candidates = std::move(found.kept);
}

int run(const Options& given, Diagnostics& diagnostics) {
  Options options = given;
  options.tuning.file.entries.clear();
  return run_trial(heddle_trial::Task::Tune, options, diagnostics,
                   [&](std::vector<Subject>& subjects) {
                     for (Subject& subject : subjects)
                       add_candidates(subject, given.tuning.file, options);
                     return fresh_code(subjects, options);
                   });
}

}  // namespace

const Command tune_command = {
    "tune",
    "searches for each selected function's fastest settings",
    "heddle tune sgemm.c --arg m=4096 --arg n=m --arg k=m -o sgemm.tuning",
    own_options,
    settle,
    run};

}  // namespace heddle
