// What the user asked for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/support/errors.h"
#include "generator/target/target.h"
#include "generator/tools/options/tuning_file.h"

namespace heddle {

// What --dump-after takes beside the names of the passes.
inline constexpr std::string_view frontend_stage = "frontend";
inline constexpr std::string_view every_stage = "all";

struct Options {
  std::vector<std::string> words;  // The command line, after the program's name.
  FrontendRequest input;
  std::string build_folder;             // With a compile_commands.json; empty for none.
  std::vector<std::string> flag_files;  // That database, and response files.
  std::optional<Platform> platform;     // If the user named one.
  const Target* target = nullptr;       // Set once the options are parsed.
  std::vector<std::string> dump_after;
  bool remarks = false;
  bool strict_fp = false;
  bool assume_no_overlap = false;
  bool require_parallel = false;
  bool expand_unrolled = false;
  bool line_directives = false;
  struct {
    Tuning by_hand;    // For every function.
    std::string path;  // Of --tuning; empty for none.
    TuningFile file;
  } tuning;

  // heddle gen
  std::string output;                 // Empty for standard output.
  std::string header;                 // Empty for none.
  std::string helpers;                // Empty where the output has its own.
  std::string helpers_include;        // That file, as the output names it.
  std::vector<std::string> drop_ins;  // One for each input, or none.
  std::string python;                 // Empty for no module.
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

  struct {
    bool json = false;
    std::string html;  // Empty for no page, and "-" for standard output.
    std::map<std::string, long double> arguments;
  } explain;

  // heddle verify, bench and tune
  struct {
    std::vector<std::string> passed_on;  // Options and values for the program that runs the trial.
    std::string emitted;                 // A file to verify in place of fresh code; empty for none.
  } trial;

  // The tuning file, the compilation database and response files, where they are given.
  std::vector<std::string> settings_files() const {
    std::vector<std::string> paths = flag_files;
    if (!tuning.path.empty()) paths.push_back(tuning.path);
    return paths;
  }
};

}  // namespace heddle
