#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "generator/target/string_literal.h"
#include "generator/tools/cli/trial_command.h"

namespace heddle {
namespace {

using namespace trial_option;

std::string text_of(const std::string& path) {
  const auto content = llvm::MemoryBuffer::getFile(path);
  if (!content)
    throw UsageError(fmt::format("cannot read '{}': {}", path, content.getError().message()));
  return (*content)->getBuffer().str();
}

// The trial is built elsewhere, so the header of --helpers takes the place of its #include.
std::string with_own_helpers(const std::string& path) {
  std::string text = text_of(path);
  llvm::SmallVector<llvm::StringRef> found;
  if (!llvm::Regex("#include \"([^\"]+)\"\r?\n").match(text, &found)) return text;
  const size_t at = found[0].data() - text.data();
  const std::string header = std::filesystem::path(path).parent_path() / found[1].str();
  const size_t next_line = llvm::StringRef(text).take_front(at).count('\n') + 2;
  return text.replace(at, found[0].size(),
                      fmt::format("#line 1 {}\n{}#line {} {}\n", string_literal(header),
                                  llvm::Regex("#pragma once").sub("", text_of(header)), next_line,
                                  string_literal(path)));
}

ir::SourceFile existing_code(const std::vector<Subject>& subjects, const Options& options,
                             Diagnostics& diagnostics) {
  const std::string& path = options.trial.emitted;
  const std::string text = with_own_helpers(path);
  for (const Subject& subject : subjects) {
    const std::string launcher = subject.name() + options.suffix;
    if (text.find(" " + launcher + "(") != std::string::npos) continue;
    diagnostics.report(
        error_at(subject.piece.function->location, "cannot-call",
                 fmt::format("'{}' has no launcher '{}'", path, launcher),
                 "give the --function, --suffix and --target that the file was generated with"));
  }
  return {path, text};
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
    emulate_option,
    export_option,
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
