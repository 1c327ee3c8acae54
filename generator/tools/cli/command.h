// What the command line knows of a command. Each is defined in a file of its own.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "generator/support/diagnostics.h"
#include "generator/tools/options/options.h"

namespace heddle {

inline constexpr int exit_refused = 1;
inline constexpr int exit_usage = 2;

using Value = const std::string&;

struct Option {
  std::string_view name;
  std::string_view value;  // Empty for a switch.
  std::string_view help;
  void (*apply)(Options&, Value);  // May throw UsageError.
  bool may_be_empty = false;
};

inline constexpr Option emulate_option = {"--emulate", "",
                                          "use the emulator even where there is a GPU",
                                          [](Options& o, Value) { o.emulate = true; }};
inline constexpr Option export_option = {"--export", "DIR",
                                         "run nothing; write the sources and a Makefile to DIR",
                                         [](Options& o, Value path) { o.export_folder = path; }};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::span<const Option> options;  // Beside those that every command takes.
  // Checks the options as a whole, and fills in those that follow. May throw UsageError.
  void (*settle)(Options&);
  // Returns the exit status. Diagnostics that it leaves are shown, and an error makes that 1.
  int (*run)(const Options&, Diagnostics&);
};

extern const Command gen_command, run_command, verify_command, explain_command, bench_command,
    tune_command;

// Prints each diagnostic once, forgets them, and tells whether there was no error.
bool show_diagnostics(Diagnostics& diagnostics, const Options& options);

}  // namespace heddle
