// The file that `heddle tune` writes and --tuning reads:
//
//   heddle tuning 1
//   sgemm sm_90 tile=128x128 stages=4  # a comment
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generator/support/diagnostics.h"
#include "generator/target/settings.h"

namespace heddle {

struct TuningEntry {
  std::string function;
  std::string arch;
  Tuning tuning;
  ir::SourceLocation location;
};

struct TuningFile {
  std::vector<TuningEntry> entries;
  std::vector<Diagnostic> errors;

  const TuningEntry* find(std::string_view function, std::string_view arch) const;
};

TuningFile parse_tuning_file(ir::SourceFile source);

// Throws UsageError if there is no such file.
TuningFile read_tuning_file(const std::string& path);

// Reads a value such as "3" or "64x128". Returns what the setting needs if that fails, else "".
std::string read_setting(const Setting& setting, std::string_view value, Tuning& tuning);

}  // namespace heddle
