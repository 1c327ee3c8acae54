#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <array>

#include "generator/tools/cli/trial_command.h"

namespace heddle {
namespace {

using namespace trial_option;

ir::SourceFile existing_code(const std::vector<Subject>& subjects, const Options& options,
                             Diagnostics& diagnostics) {
  const std::string& path = options.trial.emitted;
  const auto content = llvm::MemoryBuffer::getFile(path);
  if (!content)
    throw UsageError(fmt::format("cannot read '{}': {}", path, content.getError().message()));
  const llvm::StringRef text = (*content)->getBuffer();
  for (const Subject& subject : subjects) {
    const std::string launcher = subject.name() + options.suffix;
    if (text.contains(" " + launcher + "(")) continue;
    diagnostics.report(
        {Severity::Error,
         subject.piece.function->location,
         fmt::format("'{}' has no launcher '{}'", path, launcher),
         {{{}, "give the --function, --suffix and --target that the file was generated with"}},
         "cannot-call"});
  }
  return {path, text.str()};
}

void set_suffix(Options& options, Value suffix) {
  std::ranges::find(gen_command.options, "--suffix", &Option::name)->apply(options, suffix);
}

// The file's extension names its target, as it does for `heddle gen`.
void set_emitted(Options& options, Value path) { options.output = options.trial.emitted = path; }

constexpr auto own_options = std::to_array<Option>({
    arg,
    range,
    size,
    shift,
    seed,
    {"--case", "FUNCTION:N", "run just one case, as a mismatch names it",
     [](Options& o, Value value) { pass_on("--case", o, value); }},
    {"--emitted", "FILE", "verify this file from 'heddle gen', in place of fresh code",
     set_emitted},
    {"--suffix", "S", "the suffix that the file's launchers have", set_suffix, true},
    {"--emulate", "", "use the emulator even where there is a GPU",
     [](Options& o, Value) { o.emulate = true; }},
    export_to,
});

int run(const Options& options, Diagnostics& diagnostics) {
  return run_trial(
      heddle_trial::Task::Verify, options, diagnostics, [&](std::vector<Subject>& subjects) {
        return options.trial.emitted.empty() ? fresh_code(subjects, options)
                                             : existing_code(subjects, options, diagnostics);
      });
}

}  // namespace

const Command verify_command = {"verify",
                                "runs each selected function and its kernels on the same inputs",
                                "heddle verify gather.c --range ids=0:n",
                                own_options,
                                settle_trial,
                                run};

}  // namespace heddle
