// Builds a drop-in program and runs it, or exports it to be built elsewhere.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "generator/support/files.h"
#include "generator/target/target.h"

namespace heddle {

enum class SourceLanguage : uint8_t { C, Cxx };

struct UserSource {
  std::string path;  // Of the original, absolute or from the current folder.
  std::string text;  // With each region replaced by a call.
  SourceLanguage language = SourceLanguage::C;
};

struct DropInProgram {
  std::vector<UserSource> sources;
  std::vector<std::string> compiler_flags;  // The user's: -I, -D, -std, -l and so on.
  // The non-system files that the sources include, spelled as the preprocessor opened them: with
  // neither ".." nor symbolic links resolved. Repeats do no harm.
  std::vector<std::string> headers;
  std::string kernel_text;  // Kernels, launchers and the glue that calls heddle_drop_in.h.
  const Target* target = &default_target();
  // More of heddle's own, or empty: plain C++ that the host compiler builds without the user's
  // flags.
  std::string support_text;
};

struct RunOptions {
  std::vector<std::string> arguments;  // The program's own, without its name.
  bool emulate = false;                // Even where there is a GPU.
  std::string stats_file;              // Empty for none.
  std::string export_folder;           // If not empty, nothing is built or run.
};

// Returns the program's exit status (128 + N if signal N ended it), or 0 after an export. One line
// on `log` says where the program runs. Throws HarnessError.
int run_program(const DropInProgram& program, const RunOptions& options, std::ostream& log);

}  // namespace heddle
