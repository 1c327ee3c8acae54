#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/support/usage_error.h"
#include "generator/target/target.h"
#include "generator/tools/driver/command.h"
#include "generator/tools/driver/tuning_options.h"
#include "generator/tools/explain/explain_options.h"
#include "generator/tools/trial/trial_options.h"

namespace heddle {

enum class Request : uint8_t { Command, Help, Version };

// What --dump-after takes beside the names of the passes.
inline constexpr std::string_view frontend_stage = "frontend";
inline constexpr std::string_view every_stage = "all";

struct Options {
  Request request = Request::Command;
  const Command* command = nullptr;  // With Request::Help, null stands for all.
  std::vector<std::string> words;    // The command line, after the program's name.
  FrontendRequest input;
  std::string build_folder;             // With a compile_commands.json; empty for none.
  std::vector<std::string> flag_files;  // That database, and response files.
  std::optional<Platform> platform;     // If the user named one.
  const Target* target = nullptr;       // Set once the options are parsed.
  std::vector<std::string> dump_after;
  bool remarks = false;
  bool strict_fp = false;
  bool assume_no_overlap = false;
  bool expand_unrolled = false;
  bool line_directives = false;
  TuningOptions tuning;

  // heddle gen
  std::string output;                 // Empty for standard output.
  std::string header;                 // Empty for none.
  std::vector<std::string> drop_ins;  // One for each input, or none.
  std::string depfile;                // Empty for none.
  std::string depfile_target;
  bool check = false;
  std::string suffix;
  bool names_suffix = false;

  // heddle run
  bool emulate = false;
  bool time = false;
  bool managed_heap = false;
  std::string stats_file;
  std::string export_folder;
  std::vector<std::string> program_arguments;

  ExplainOptions explain;
  TrialOptions trial;  // heddle verify, bench and tune
};

// `arguments` come after the program's name. Throws UsageError.
Options parse_options(std::span<const std::string> arguments);

// The tuning file, the compilation database and response files, where they are given.
std::vector<std::string> settings_files(const Options& options);

std::string help_text(const Command* command);

}  // namespace heddle
