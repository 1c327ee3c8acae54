#pragma once

#include <span>
#include <string>

#include "generator/tools/cli/command.h"

namespace heddle {

struct CommandLine {
  const Command* command = nullptr;  // Null after --help or --version, which have an answer.
  Options options;
  std::string answer;
};

// `arguments` come after the program's name. Throws UsageError.
CommandLine parse_command_line(std::span<const std::string> arguments);

}  // namespace heddle
