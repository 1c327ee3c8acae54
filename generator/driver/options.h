#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/target/target.h"

namespace heddle {

enum class Command : uint8_t { Gen, Run, Help, Version };

// What --dump-after takes beside the names of the passes.
inline constexpr std::string_view frontend_stage = "frontend";
inline constexpr std::string_view every_stage = "all";

struct Options {
  Command command = Command::Help;
  FrontendRequest input;
  std::string build_folder;  // With a compile_commands.json; empty for none.
  const Target* target = &default_target();
  std::vector<std::string> dump_after;
  bool remarks = false;
  bool strict_fp = false;
  bool assume_no_overlap = false;
  bool expand_unrolled = false;

  // heddle gen
  std::string output;   // Empty for standard output.
  std::string header;   // Empty for none.
  std::string drop_in;  // Empty for none.
  std::string suffix = "_gpu";

  // heddle run
  bool emulate = false;
  std::string stats_file;
  std::string export_folder;
  std::vector<std::string> program_arguments;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `arguments` come after the program's name. Throws UsageError.
Options parse_options(std::span<const std::string> arguments);

std::string help_text();

}  // namespace heddle
