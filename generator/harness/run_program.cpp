#include "generator/harness/run_program.h"

#include <llvm/Support/DynamicLibrary.h>

#include <ostream>

#include "generator/harness/build.h"
#include "generator/harness/export_program.h"
#include "generator/harness/process.h"

namespace heddle {
namespace {

// Asks the driver itself, so that heddle builds and starts where there is none.
bool has_gpu() {
  auto driver = llvm::sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1");
  if (!driver.isValid()) return false;
  auto* start = reinterpret_cast<int (*)(unsigned)>(driver.getAddressOfSymbol("cuInit"));
  auto* count = reinterpret_cast<int (*)(int*)>(driver.getAddressOfSymbol("cuDeviceGetCount"));
  int devices = 0;
  return start != nullptr && count != nullptr && start(0) == 0 && count(&devices) == 0 &&
         devices > 0;
}

Path build_for_this_machine(const DropInProgram& program, bool emulate, const Path& folder,
                            std::ostream& log) {
  const char* reason = "";
  if (!emulate) {
    const bool gpu = has_gpu();
    if (const std::optional<Path> nvcc = find_nvcc(); gpu && nvcc) {
      log << "heddle: running on the GPU\n" << std::flush;
      return build_for_gpu(program, *nvcc, "native", folder);
    }
    reason = gpu ? " (nvcc was not found)" : " (no GPU was found)";
  }
  log << "heddle: running on the emulator" << reason << '\n' << std::flush;
  return build_for_emulator(program, folder);
}

int build_and_run(const DropInProgram& program, const RunOptions& options, std::ostream& log) {
  // Emptied now, so that a bad path fails early and an earlier run's counts never survive.
  const Path stats = options.stats_file.empty() ? Path() : absolute(Path(options.stats_file));
  if (!stats.empty()) write_file(stats, "");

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
    export_program(program, options.arch, options.export_folder);
    return 0;
  } catch (const std::filesystem::filesystem_error& error) {
    throw HarnessError("'" + error.path1().string() + "': " + error.code().message());
  }
}

}  // namespace heddle
