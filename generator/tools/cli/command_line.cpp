#include "generator/tools/cli/command_line.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "generator/frontend/host/compile_commands.h"
#include "generator/support/errors.h"
#include "generator/tools/compile/pipeline.h"
#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

constexpr std::array commands = {&gen_command,     &run_command,   &verify_command,
                                 &explain_command, &bench_command, &tune_command};

using Names = std::vector<std::string_view>;

[[noreturn]] void reject(std::string_view kind, std::string_view typed, const Names& known) {
  const auto nearest = nearest_name(typed, known);
  throw UsageError(fmt::format("unknown {} '{}'{}; choose from {}", kind, typed,
                               nearest ? fmt::format(" (did you mean '{}'?)", *nearest) : "",
                               fmt::join(known, ", ")));
}

void set_platform(Options& options, Value name) {
  options.platform = find_platform(name);
  if (!options.platform) reject("target", name, {"cuda", "hip", "cpu"});
}

void set_arch(Options& options, Value arch) {
  options.target = find_target(arch);
  if (options.target != nullptr) return;
  reject("architecture", arch, ir::mapped(all_targets(), &Target::arch));
}

void check_dumps(const Options& options) {
  Names known{frontend_stage};
  for (const Pass& pass : passes_for(options.target->platform)) known.push_back(pass.name);
  known.push_back(every_stage);
  for (Value stage : options.dump_after) {
    if (!llvm::is_contained(known, stage)) reject("pass", stage, known);
  }
}

void tune(std::string name, Options& options, Value value) {
  const std::string need = read_setting(*find_setting(name), value, options.tuning.by_hand);
  std::ranges::replace(name, '_', '-');
  if (!need.empty()) throw UsageError(fmt::format("'--{}' needs {}, not '{}'", name, need, value));
}

void add_expectations(Options& options, Value text) {
  const std::string fault = read_expectations(text, options.input.expected);
  if (!fault.empty()) throw UsageError("'--expect' " + fault);
}

void set_tuning_file(Options& options, Value path) {
  if (!options.tuning.path.empty()) throw UsageError("'--tuning' is given twice");
  options.tuning.path = path;
  options.tuning.file = read_tuning_file(path);
}

constexpr auto common_options = std::to_array<Option>({
    {"--function", "NAME", "select a function; may be repeated",
     [](Options& o, Value name) { o.input.functions.push_back(name); }},
    {"--exclude", "NAME", "keep a function's code on the host; may be repeated",
     [](Options& o, Value name) { o.input.excluded.push_back(name); }},
    {"--partial", "", "leave refused loops and functions on the host, with a warning",
     [](Options& o, Value) { o.input.partial = true; }},
    {"-p", "DIR", "take each file's flags from DIR/compile_commands.json",
     [](Options& o, Value folder) { o.build_folder = folder; }},
    {"--strict-fp", "", "never regroup, fuse or make atomic a float operation",
     [](Options& o, Value) { o.strict_fp = true; }},
    {"--assume-no-overlap", "", "promise that no written array overlaps another",
     [](Options& o, Value) { o.assume_no_overlap = true; }},
    {"--require-parallel", "", "make it an error for a loop to run on one thread",
     [](Options& o, Value) { o.require_parallel = o.input.is_strict = true; }},
    {"--target", "NAME", "the language to write: cuda, hip or cpu", set_platform},
    {"--arch", "ARCH", "the architecture to tune for (default: sm_90 or gfx942)", set_arch},
    {"--expand-unrolled", "", "write out each fully unrolled loop in place of '#pragma unroll'",
     [](Options& o, Value) { o.expand_unrolled = true; }},
    {"--remarks", "", "say what each pass did or declined to do",
     [](Options& o, Value) { o.remarks = true; }},
    {"--dump-after", "PASS", "print the IR after a pass, 'frontend' or 'all'",
     [](Options& o, Value stage) { o.dump_after.push_back(stage); }},
    {"--line-directives", "", "point profilers and debuggers at the C, with #line",
     [](Options& o, Value) { o.line_directives = true; }},
    {"--expect", "SIZES", "the sizes that matter, as in 'cols <= 4096, size == 3'",
     add_expectations},
    {"--tuning", "FILE", "take settings from a file that 'heddle tune' wrote", set_tuning_file},
    {"--plan", "NAME", "take this planner's kernels wherever it offers some",
     [](Options& o, Value value) { tune("plan", o, value); }},
    {"--threads", "N", "threads in a block of elements, a stencil or a transpose",
     [](Options& o, Value value) { tune("threads", o, value); }},
    {"--vector-bytes", "N", "bytes that a thread loads at once",
     [](Options& o, Value value) { tune("vector_bytes", o, value); }},
    {"--tile", "RxC", "rows and columns of a block's results, in a product or a transpose",
     [](Options& o, Value value) { tune("tile", o, value); }},
    {"--thread-tile", "RxC", "one thread's results, in a product or a stencil",
     [](Options& o, Value value) { tune("thread_tile", o, value); }},
    {"--tile-depth", "N", "steps of a product's sum in one shared tile",
     [](Options& o, Value value) { tune("tile_depth", o, value); }},
    {"--stages", "N", "shared tiles of a product that are in flight",
     [](Options& o, Value value) { tune("stages", o, value); }},
    {"--team", "N", "the most threads that stride along a row",
     [](Options& o, Value value) { tune("team", o, value); }},
    {"--thread-cells", "N", "cells of a short row that a thread holds in registers",
     [](Options& o, Value value) { tune("thread_cells", o, value); }},
    {"--waves", "N", "times that the parts of a long reduction fill the card",
     [](Options& o, Value value) { tune("waves", o, value); }},
});

std::string why_unknown(std::string_view typed, std::span<const Option> options) {
  for (const Command* other : commands) {
    if (std::ranges::count(other->options, typed, &Option::name) == 0) continue;
    return fmt::format("'{}' is an option of 'heddle {}'", typed, other->name);
  }
  Names known{"--help", "--version"};
  for (const Option& option : options) known.push_back(option.name);
  const std::string unknown = fmt::format("unknown option '{}'", typed);
  // One dash is a compiler's way, so only an exact name counts as a slip.
  if (!typed.starts_with("--") && !llvm::is_contained(known, fmt::format("-{}", typed))) {
    return unknown + "; compiler flags go after '--'";
  }
  const auto nearest = nearest_name(typed, known);
  return nearest ? fmt::format("{}; did you mean '{}'?", unknown, *nearest) : unknown;
}

// llvm::cl would also accept the options of libLLVM, which has a --stats of its own.
namespace opt = llvm::opt;

struct Spelling {
  std::string text;
  opt::Option::OptionClass kind;
  const Option* option = nullptr;
};

// In the order that OptTable searches: by name, with a name after those that it begins.
std::vector<Spelling> spellings_of(std::span<const Option> options) {
  std::vector<Spelling> all{{"", opt::Option::InputClass}, {"", opt::Option::UnknownClass}};
  for (const Option& it : options) {
    const auto kind = it.value.empty() ? opt::Option::FlagClass : opt::Option::SeparateClass;
    all.push_back({std::string(it.name), kind, &it});
    all.push_back({std::string(it.name) + '=', opt::Option::JoinedClass, &it});
  }
  std::ranges::sort(all.begin() + 2, all.end(), {}, [](const Spelling& it) {
    return llvm::StringRef(it.text).ltrim('-').str() + '~';
  });
  return all;
}

std::vector<opt::OptTable::Info> rows_of(const std::vector<Spelling>& spellings) {
  static constexpr llvm::StringLiteral dashes[] = {"-", "--"};
  std::vector<opt::OptTable::Info> rows;
  for (const Spelling& it : spellings) {
    auto& row = rows.emplace_back(opt::OptTable::Info{.PrefixedName = "", .Visibility = 1});
    if (it.option != nullptr) row.Prefixes = dashes[it.text.starts_with("--") ? 1 : 0];
    static_cast<llvm::StringRef&>(row.PrefixedName) = it.text;
    row.ID = rows.size();
    row.Kind = it.kind;
  }
  return rows;
}

struct Table : opt::GenericOptTable {
  explicit Table(llvm::ArrayRef<Info> rows) : GenericOptTable(rows) {}
};

// Applies each of `known` that `words` hold, and takes words with no dash for inputs.
void read_options(std::span<const std::string> words, std::span<const Option> known,
                  Options& options) {
  const std::vector<Spelling> spellings = spellings_of(known);
  const auto rows = rows_of(spellings);
  const Table table(rows);
  const auto texts = llvm::to_vector(llvm::map_range(words, [](auto& it) { return it.c_str(); }));
  unsigned lacking = 0;
  unsigned missing = 0;
  for (const opt::Arg* arg : table.ParseArgs(texts, lacking, missing)) {
    const auto& [text, kind, option] = spellings[arg->getOption().getID() - 1];
    const std::string value = arg->getNumValues() > 0 ? arg->getValue() : "";
    if (kind == opt::Option::InputClass) {
      options.input.files.push_back(value);
      continue;
    }
    if (option == nullptr) throw UsageError(why_unknown(value.substr(0, value.find('=')), known));
    if (option->value.empty()) {
      if (kind != opt::Option::FlagClass) {
        throw UsageError(fmt::format("'{}' takes no value", option->name));
      }
    } else if (value.empty() ? !option->may_be_empty
                             : kind == opt::Option::SeparateClass && value.starts_with("--")) {
      throw UsageError(fmt::format("'{}' needs a value", option->name));
    }
    option->apply(options, value);
  }
  if (missing != 0) throw UsageError(fmt::format("'{}' needs a value", words[lacking]));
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
}

// --target, else --arch, else the output's extension.
void settle_target(Options& options) {
  const std::filesystem::path extension = std::filesystem::path(options.output).extension();
  const Platform implied = extension == ".hip"   ? Platform::Hip
                           : extension == ".cpp" ? Platform::Cpu
                                                 : Platform::Cuda;
  if (options.target == nullptr)
    options.target = &default_target(options.platform.value_or(implied));
  if (options.platform && options.platform != options.target->platform) {
    throw UsageError(fmt::format("'{}' is no architecture of the target {}", options.target->arch,
                                 name_of(*options.platform)));
  }
  if (!options.names_suffix)
    options.suffix = options.target->platform == Platform::Cpu ? "_cpu" : "_gpu";
}

void settle_flags(const Command& command, Options& options) {
  FrontendRequest& input = options.input;
  input.flags = with_response_files(input.flags, "", options.flag_files);
  if (options.build_folder.empty()) return;
  input.own_commands = commands_from_build(options.build_folder, input.files, options.flag_files);
  // The other commands build the source themselves, with CC or CXX.
  if (&command == &gen_command || &command == &explain_command) return;
  for (auto& [file, own] : input.own_commands) own.compiler.clear();
}

const Command* command_named_in(std::span<const std::string> arguments) {
  if (arguments.empty()) return nullptr;
  const auto* found = std::ranges::find(commands, arguments[0], &Command::name);
  return found == commands.end() ? nullptr : *found;
}

const Command& find_command(std::span<const std::string> arguments) {
  if (const Command* command = command_named_in(arguments)) return *command;
  Names known = ir::mapped(commands, &Command::name);
  if (arguments.empty()) {
    throw UsageError(fmt::format("no command; choose from {}", fmt::join(known, ", ")));
  }
  // Before any command, only these two can be meant.
  if (arguments[0].starts_with('-') && nearest_name(arguments[0], Names{"--help", "--version"})) {
    known.insert(known.end(), {"--help", "--version"});
  }
  reject("command", arguments[0], known);
}

std::string describe_options(std::span<const Option> options) {
  std::string text;
  for (const Option& option : options) {
    text +=
        fmt::format("  {:22} {}\n", fmt::format("{} {}", option.name, option.value), option.help);
  }
  return text;
}

std::string help_text(const Command* asked) {
  std::string text = fmt::format(
      "heddle turns loops in C and C++ into CUDA, HIP, or C++ for the CPU.\n\n"
      "usage: heddle {} FILE... [options] [-- compiler flags]\n"
      "       heddle [COMMAND] --help\n"
      "       heddle --version\n",
      asked != nullptr ? asked->name : "COMMAND");
  for (const Command* it : commands) {
    if (asked != nullptr && it != asked) continue;
    text += fmt::format("\nheddle {} {}:\n{}  Example: {}\n", it->name, it->summary,
                        describe_options(it->options), it->example);
  }
  return text + "\nOptions of all commands:\n" + describe_options(common_options);
}

}  // namespace

CommandLine parse_command_line(std::span<const std::string> arguments) {
  Options options{.words = {arguments.begin(), arguments.end()}};
  options.program_arguments = split_off(arguments, "---");
  options.input.flags = split_off(arguments, "--");
  if (llvm::is_contained(arguments, "--help") || llvm::is_contained(arguments, "-h")) {
    return {.answer = help_text(command_named_in(arguments))};
  }
  if (!arguments.empty() && arguments[0] == "help") {
    return {.answer = help_text(command_named_in(arguments.subspan(1)))};
  }
  if (llvm::is_contained(arguments, "--version")) return {.answer = "heddle " HEDDLE_VERSION "\n"};

  const Command& command = find_command(arguments);
  std::vector<Option> known(command.options.begin(), command.options.end());
  llvm::append_range(known, common_options);
  read_options(arguments.subspan(1), known, options);
  check_inputs(options);
  if (&command != &run_command && !options.program_arguments.empty()) {
    throw UsageError("only 'heddle run' takes arguments after '---'");
  }
  settle_target(options);
  check_dumps(options);
  command.settle(options);
  settle_flags(command, options);
  return {&command, options};
}

}  // namespace heddle
