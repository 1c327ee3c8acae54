#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// After <utility>, which LLVM's header needs but does not include.
#include <fmt/core.h>
#include <llvm/Support/thread.h>

#include "generator/tools/cli/command_line.h"
#include "generator/tools/harness/run_program.h"
#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

// Trees are walked by recursion, and generated C can nest thousands deep.
constexpr unsigned stack_bytes = 512U << 20U;

class Invocation {
 public:
  int run(const std::vector<std::string>& arguments) {
    try {
      const CommandLine line = parse_command_line(arguments);
      if (line.command == nullptr) {
        write_standard_output(line.answer);
        return 0;
      }
      options_ = line.options;
      const int status = line.command->run(options_, diagnostics_);
      return show_diagnostics(diagnostics_, options_) ? status : exit_refused;
    } catch (const UsageError& error) {
      fail("bad-usage", error.what(), "'heddle --help' lists the commands and their options");
      return exit_usage;
    } catch (const OutputError& error) {
      fail("cannot-write", error.what());
    } catch (const HarnessError& error) {
      fail("build-failed", error.what());
    } catch (const std::exception& error) {
      fail("internal-error", fmt::format("internal error: {}", error.what()),
           "this is a bug in heddle, not in the input");
    }
    return exit_refused;
  }

 private:
  void fail(std::string code, std::string message, std::string advice = {}) {
    diagnostics_.report(error_at({}, std::move(code), std::move(message), std::move(advice)));
    show_diagnostics(diagnostics_, options_);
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
