#include <exception>
#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// After <utility>, which LLVM's header needs but does not include.
#include <fmt/core.h>
#include <llvm/Support/thread.h>

#include "generator/driver/gen_command.h"
#include "generator/driver/options.h"
#include "generator/driver/output_files.h"
#include "generator/driver/run_command.h"

namespace heddle {
namespace {

constexpr int exit_refused = 1;
constexpr int exit_usage = 2;

// Trees are walked by recursion, and generated C can nest thousands deep.
constexpr unsigned stack_bytes = 512U << 20U;

class Invocation {
 public:
  int run(const std::vector<std::string>& arguments) {
    try {
      options_ = parse_options(arguments);
      return run_command();
    } catch (const UsageError& error) {
      fail("bad-usage", error.what(),
           {{{}, "'heddle --help' lists the commands and their options"}});
      return exit_usage;
    } catch (const OutputError& error) {
      fail("cannot-write", error.what());
    } catch (const HarnessError& error) {
      fail("build-failed", error.what());
    } catch (const std::exception& error) {
      fail("internal-error", fmt::format("internal error: {}", error.what()),
           {{{}, "this is a bug in heddle, not in the input"}});
    }
    return exit_refused;
  }

 private:
  int run_command() {
    switch (options_.command) {
      case Command::Help: write_standard_output(help_text()); return 0;
      case Command::Version: write_standard_output("heddle " HEDDLE_VERSION "\n"); return 0;
      case Command::Gen: generate(options_, diagnostics_); return show_diagnostics();
      case Command::Run: break;
    }
    const std::optional<DropInProgram> program = make_drop_in(options_, diagnostics_);
    const int status = show_diagnostics();
    return program ? run_program(*program, run_options(options_), std::cerr) : status;
  }

  // Shows each diagnostic once, and returns the exit status that they call for.
  int show_diagnostics() {
    const Diagnostics shown = std::exchange(diagnostics_, {});
    std::set<std::string> texts;  // Instantiations tend to say the same.
    for (const Diagnostic& diagnostic : shown.all()) {
      if (diagnostic.severity == Severity::Remark && !options_.remarks) continue;
      if (const auto [text, is_new] = texts.insert(render(diagnostic)); is_new) std::cerr << *text;
    }
    return shown.has_errors() ? exit_refused : 0;
  }

  void fail(std::string code, std::string message, std::vector<Note> notes = {}) {
    diagnostics_.report(
        {Severity::Error, {}, std::move(message), std::move(notes), std::move(code)});
    show_diagnostics();
  }

  Options options_;
  Diagnostics diagnostics_;
};

}  // namespace
}  // namespace heddle

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  int status = 0;
  llvm::thread(std::optional(heddle::stack_bytes), [&] {
    status = heddle::Invocation().run(arguments);
  }).join();
  return status;
}
