// llvm::cl is not used: it would also accept the options of libLLVM, which has a --stats of its
// own.
#include "generator/driver/options.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <array>
#include <filesystem>
#include <optional>

#include "generator/driver/compile_commands.h"
#include "generator/driver/output_files.h"
#include "generator/driver/pipeline.h"

namespace heddle {
namespace {

using Value = const std::string&;

void check_target(Options& /*options*/, Value name) {
  if (name == "cuda") return;
  throw UsageError(fmt::format("{} target '{}'; the only target is cuda",
                               name == "hip" || name == "cpu" ? "unsupported" : "unknown", name));
}

void set_arch(Options& options, Value arch) {
  options.target = find_target(arch);
  if (options.target != nullptr) return;
  std::vector<std::string_view> known;
  for (const Target& target : all_targets()) known.push_back(target.arch);
  throw UsageError(
      fmt::format("unknown architecture '{}'; choose from {}", arch, fmt::join(known, ", ")));
}

void add_dump(Options& options, Value stage) {
  std::vector<std::string_view> known{frontend_stage};
  for (const Pass& pass : all_passes()) known.push_back(pass.name);
  known.push_back(every_stage);
  if (!llvm::is_contained(known, stage)) {
    throw UsageError(
        fmt::format("unknown pass '{}'; choose from {}", stage, fmt::join(known, ", ")));
  }
  options.dump_after.push_back(stage);
}

void set_suffix(Options& options, Value suffix) {
  if (!llvm::all_of(suffix, [](char c) { return llvm::isAlnum(c) || c == '_'; })) {
    throw UsageError(fmt::format("suffix '{}' cannot end a C name", suffix));
  }
  options.suffix = suffix;
}

struct Option {
  std::string_view name;
  std::string_view value;          // Empty for a switch.
  std::optional<Command> command;  // Nothing where both take it.
  std::string_view help;
  void (*apply)(Options&, Value);
};

constexpr auto option_table = std::to_array<Option>({
    {"--function",
     "NAME",
     {},
     "select a function; may be repeated",
     [](Options& o, Value name) { o.input.functions.push_back(name); }},
    {"--partial",
     "",
     {},
     "leave refused loops and functions on the host, with a warning",
     [](Options& o, Value) { o.input.partial = true; }},
    {"-p",
     "DIR",
     {},
     "take each file's flags from DIR/compile_commands.json",
     [](Options& o, Value folder) { o.build_folder = folder; }},
    {"--strict-fp",
     "",
     {},
     "never regroup, fuse or make atomic a float operation",
     [](Options& o, Value) { o.strict_fp = true; }},
    {"--assume-no-overlap",
     "",
     {},
     "promise that no written array overlaps another",
     [](Options& o, Value) { o.assume_no_overlap = true; }},
    {"--target", "cuda", {}, "the language to write", check_target},
    {"--arch", "ARCH", {}, "the architecture to tune for (default: sm_90)", set_arch},
    {"--expand-unrolled",
     "",
     {},
     "write out each fully unrolled loop in place of '#pragma unroll'",
     [](Options& o, Value) { o.expand_unrolled = true; }},
    {"--remarks",
     "",
     {},
     "say what each pass did or declined to do",
     [](Options& o, Value) { o.remarks = true; }},
    {"--dump-after", "PASS", {}, "print the IR after a pass, 'frontend' or 'all'", add_dump},
    {"-o", "OUT", Command::Gen, "write OUT and OUT.h (default: standard output)",
     [](Options& o, Value path) { o.output = path == "-" ? "" : path; }},
    {"--header", "NAME", Command::Gen, "write the header under this name",
     [](Options& o, Value name) { o.header = name; }},
    {"--drop-in", "FILE", Command::Gen, "also write the input, with calls to the device, to FILE",
     [](Options& o, Value path) { o.drop_in = path; }},
    {"--suffix", "S", Command::Gen, "end each launcher's name with S (default: _gpu)", set_suffix},
    {"--emulate", "", Command::Run, "use the emulator even where there is a GPU",
     [](Options& o, Value) { o.emulate = true; }},
    {"--stats", "FILE", Command::Run, "write each function's calls and launches as JSON",
     [](Options& o, Value path) { o.stats_file = path; }},
    {"--export", "DIR", Command::Run, "run nothing; write the sources and a Makefile to DIR",
     [](Options& o, Value path) { o.export_folder = path; }},
});

const Option& find_option(std::string_view name, Command command) {
  const auto* option = std::ranges::find(option_table, name, &Option::name);
  if (option == option_table.end()) {
    const bool is_for_compiler = !name.starts_with("--");
    throw UsageError(fmt::format("unknown option '{}'{}", name,
                                 is_for_compiler ? "; compiler flags go after '--'" : ""));
  }
  if (option->command.value_or(command) != command) {
    throw UsageError(fmt::format("'{}' is an option of 'heddle {}'", name,
                                 command == Command::Gen ? "run" : "gen"));
  }
  return *option;
}

// Applies the option that `words` start with, and returns how many of them it takes.
size_t apply_option(std::span<const std::string> words, Options& options) {
  const size_t equals = words[0].find('=');
  const bool is_joined = equals != std::string::npos;
  const Option& option = find_option(words[0].substr(0, equals), options.command);
  if (option.value.empty()) {
    if (is_joined) throw UsageError(fmt::format("'{}' takes no value", option.name));
    option.apply(options, {});
    return 1;
  }
  const bool has_next = words.size() > 1 && !words[1].starts_with("--");
  std::string value = has_next ? words[1] : "";
  if (is_joined) value = words[0].substr(equals + 1);
  if (value.empty() && !(option.name == "--suffix" && (is_joined || has_next))) {
    throw UsageError(fmt::format("'{}' needs a value", option.name));
  }
  option.apply(options, value);
  return is_joined ? 1 : 2;
}

// Removes `separator` and what follows it from `words`, and returns the latter.
std::vector<std::string> split_off(std::span<const std::string>& words,
                                   std::string_view separator) {
  const auto found = std::ranges::find(words, separator);
  if (found == words.end()) return {};
  std::vector<std::string> after(found + 1, words.end());
  words = {words.begin(), found};
  return after;
}

void check_inputs(const Options& options) {
  const std::vector<std::string>& files = options.input.files;
  if (files.empty()) throw UsageError("no input files");
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (!llvm::sys::fs::is_regular_file(*file)) {
      throw UsageError(fmt::format("there is no file '{}'", *file));
    }
    if (std::any_of(files.begin(), file, [&](Value other) { return same_file(other, *file); })) {
      throw UsageError(fmt::format("'{}' is given twice", *file));
    }
  }
  if (options.command == Command::Gen && !options.program_arguments.empty()) {
    throw UsageError("only 'heddle run' takes arguments after '---'");
  }
  if (!options.drop_in.empty() && files.size() > 1) {
    throw UsageError("'--drop-in' rewrites one input; run 'heddle gen' once for each");
  }
  if (!options.export_folder.empty() && (options.emulate || !options.stats_file.empty())) {
    throw UsageError("'--export' runs nothing, so it cannot go with '--emulate' or '--stats'");
  }
}

void settle_outputs(Options& options, bool names_target) {
  const std::filesystem::path output = options.output;
  if (!names_target && output.extension() == ".hip") check_target(options, "hip");
  if (!names_target && output.extension() == ".cpp") check_target(options, "cpu");
  if (options.header.empty()) {
    if (!output.empty()) options.header = options.output + ".h";
  } else if (!std::filesystem::path(options.header).has_parent_path()) {
    options.header = (output.parent_path() / options.header).string();
  }
  if (!output.empty() && same_file(options.output, options.header)) {
    throw UsageError("the header and the output are one file");
  }
  for (const std::string& other : {options.output, options.header}) {
    if (!options.drop_in.empty() && !other.empty() && same_file(options.drop_in, other)) {
      throw UsageError(fmt::format("'{}' is named for two outputs", options.drop_in));
    }
  }
}

std::string describe_options(std::optional<Command> command) {
  std::string text;
  for (const Option& option : option_table) {
    if (option.command != command) continue;
    text +=
        fmt::format("  {:22}{}\n", fmt::format("{} {}", option.name, option.value), option.help);
  }
  return text;
}

}  // namespace

Options parse_options(std::span<const std::string> arguments) {
  Options options;
  options.program_arguments = split_off(arguments, "---");
  options.input.flags = split_off(arguments, "--");
  if (llvm::is_contained(arguments, "--help") || llvm::is_contained(arguments, "-h")) {
    return {.command = Command::Help};
  }
  if (llvm::is_contained(arguments, "--version")) return {.command = Command::Version};
  if (arguments.empty()) throw UsageError("no command; choose from gen, run");
  if (arguments[0] != "gen" && arguments[0] != "run") {
    throw UsageError(fmt::format("unknown command '{}'; choose from gen, run", arguments[0]));
  }
  options.command = arguments[0] == "gen" ? Command::Gen : Command::Run;

  for (size_t next = 1; next < arguments.size();) {
    if (arguments[next].starts_with('-')) {
      next += apply_option(arguments.subspan(next), options);
    } else {
      options.input.files.push_back(arguments[next++]);
    }
  }
  check_inputs(options);
  settle_outputs(options,
                 llvm::any_of(arguments, [](Value word) { return word.starts_with("--target"); }));
  options.input.wants_launchers = options.command == Command::Gen;
  options.input.wants_calls = options.command == Command::Run || !options.drop_in.empty();
  if (!options.build_folder.empty()) {
    options.input.own_flags = flags_from_build(options.build_folder, options.input.files);
  }
  return options;
}

std::string help_text() {
  return fmt::format(
      "heddle turns loops in C and C++ into CUDA.\n\n"
      "usage: heddle gen FILE... [options] [-- compiler flags]\n"
      "       heddle run FILE... [options] [-- compiler flags] [--- program arguments]\n"
      "       heddle --help | --version\n\n"
      "Options of both commands:\n{}\n"
      "gen writes kernels and a launcher for each selected function:\n{}\n"
      "run builds the program with the selected functions on the device, and runs it:\n{}",
      describe_options({}), describe_options(Command::Gen), describe_options(Command::Run));
}

}  // namespace heddle
