#include "generator/tools/harness/run_program.h"

#include <ostream>

#include "generator/tools/harness/build.h"
#include "generator/tools/harness/export_program.h"
#include "generator/tools/harness/toolchain.h"

namespace heddle {
namespace {

Path build_for_this_machine(const DropInProgram& program, bool emulate, const Path& folder,
                            std::ostream& log) {
  const Toolchain toolchain = toolchain_for(program.target->platform);
  if (!toolchain.has_device()) {
    log << "heddle: running on the CPU\n" << std::flush;
    return build_for_cpu(program, emulate, folder);
  }
  std::string reason;
  if (!emulate) {
    const bool gpu = has_gpu(*program.target);
    if (const std::optional<Path> compiler = find_compiler(toolchain); gpu && compiler) {
      log << "heddle: running on the GPU\n" << std::flush;
      return build_for_gpu(program, *compiler, folder);
    }
    reason =
        gpu ? std::string(" (") + toolchain.compiler + " was not found)" : " (no GPU was found)";
  }
  log << "heddle: running on the emulator" << reason << '\n' << std::flush;
  return build_for_emulator(program, folder);
}

int build_and_run(const DropInProgram& program, const RunOptions& options, std::ostream& log) {
  // Emptied now, so that a bad path fails early and an earlier run's counts never survive.
  const Path stats = options.stats_file.empty() ? Path() : absolute(Path(options.stats_file));
  if (!stats.empty()) write_file(stats, "");

  const DeferredSignals signals;
  const TemporaryFolder folder;
  const Path executable = build_for_this_machine(program, options.emulate, folder.path(), log);
  const int status =
      run_in_foreground(Words{executable} + options.arguments, {"HEDDLE_STATS=" + stats.string()});

  if (is_regular_file(stats) && is_empty(stats)) {
    if (!is_symlink(stats)) std::filesystem::remove(stats);
    log << "heddle: warning: the program ended without writing its statistics\n";
  }
  return status;
}

}  // namespace

int run_program(const DropInProgram& program, const RunOptions& options, std::ostream& log) {
  try {
    if (options.export_folder.empty()) return build_and_run(program, options, log);
    export_program(program, options.export_folder);
    return 0;
  } catch (const std::filesystem::filesystem_error& error) {
    throw HarnessError("'" + error.path1().string() + "': " + error.code().message());
  }
}

}  // namespace heddle
