#include "generator/tools/trial/trial_text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <regex>
#include <set>
#include <string_view>

#include "generator/emit/function_printer.h"
#include "generator/emit/helpers.h"
#include "generator/support/template_files.h"
#include "generator/target/respell.h"
#include "generator/target/string_literal.h"
#include "generator/tools/compile/shared_flags.h"
#include "generator/tools/compile/target_files.h"
#include "generator/tools/harness/toolchain.h"
#include "generator/tools/trial/probes.h"

namespace heddle {
namespace {

using heddle_trial::Task;
using Texts = std::vector<std::string>;

// The harness has versions of these that trap where they are misused.
constexpr std::array checked_functions = {"memset", "memmove", "memcpy"};

std::string line_marker(std::string_view file) {
  return fmt::format("#line 1 {}\n", string_literal(file));
}

std::string original_of(size_t subject) { return fmt::format("heddle_trial_original_{}", subject); }

// Writes the rows of the tables as arrays, each before the row that lists it.
class TableWriter {
 public:
  explicit TableWriter(const Options& options) : options_(options) {}

  std::string write(Task task, const std::vector<Subject>& subjects) && {
    Texts rows;
    for (const Subject& subject : subjects) rows.push_back(row_of(subject, rows.size()));
    const std::string trial =
        fmt::format("Task({}), {}, {}, {}, {},\n      the_device(), {}, {}", static_cast<int>(task),
                    string_literal(options_.target->arch), options_.strict_fp,
                    list_of_texts(options_.trial.passed_on), list("Subject", rows),
                    task == Task::Verify ? "nullptr" : "the_clock()", compiler());
    return fmt::format(
        "const heddle_trial::Trial& heddle_trial::the_trial() {{\n{}"
        "  static const Trial trial = {{{}}};\n  return trial;\n}}\n",
        arrays_, trial);
  }

 private:
  std::string list(std::string_view type, const Texts& rows) {
    if (rows.empty()) return "{}";
    arrays_ += fmt::format("  static {} const list_{}[] = {{\n      {}}};\n", type, ++lists_,
                           fmt::join(rows, ",\n      "));
    return fmt::format("{{list_{}, {}}}", lists_, rows.size());
  }

  std::string list_of_texts(Texts texts) {
    for (std::string& text : texts) text = string_literal(text);
    return list("const char*", texts);
  }

  std::string compiler() {
    const Toolchain it = toolchain_for(options_.target->platform);
    return fmt::format("{{{}, {}, {}, {}, {}, {}}}", string_literal(it.variable),
                       string_literal(it.compiler), string_literal(it.usual_place),
                       string_literal(it.kernels_file), string_literal(it.arch_flag),
                       list_of_texts(it.flags + Words{optimizing_flag} + it.library_flags));
  }

  std::string row_of(const SubjectArgument& it) {
    Texts fields;
    for (const CallerField& field : it.layout.fields) {
      fields.push_back(fmt::format("{{{}, {}, {}, Scalar({}), {}}}", string_literal(field.name),
                                   field.offset, field.count, static_cast<int>(scalar_of(field)),
                                   llvm::is_contained(it.steering, field.scalar)));
    }
    return fmt::format("{{{}, Role({}), {}, {}, {}, {}, {}, {}, {}}}", string_literal(it.name),
                       static_cast<int>(it.role), it.layout.element_bytes, it.layout.alignment,
                       list("Field", fields), it.is_input, it.is_written, it.may_overlap,
                       it.may_be_null);
  }

  std::string fallbacks_of(const Compiled& compiled) {
    Texts rows;
    for (const ir::Function& it : compiled.lowered.kernels) {
      const auto slow = compiled.slow_kernels.find(it.name);
      if (slow == compiled.slow_kernels.end() || slow->second.is_gated) continue;
      const std::set<std::string>& rivals = slow->second.rivals;
      rows.push_back(fmt::format("{{{}, {}, {}}}", string_literal(it.name),
                                 string_literal(short_place(it.location)),
                                 list_of_texts({rivals.begin(), rivals.end()})));
    }
    return list("Fallback", rows);
  }

  std::string lists_of(const Subject& subject) {
    Texts arguments, kernels, thresholds, candidates;
    for (const SubjectArgument& it : subject.arguments) arguments.push_back(row_of(it));
    for (const ir::Function& it : subject.compiled.lowered.kernels) kernels.push_back(it.name);
    for (const int64_t it : thresholds_in(subject.compiled.lowered.host, *options_.target))
      thresholds.push_back(std::to_string(it));
    for (const TuningCandidate& it : subject.candidates) {
      candidates.push_back(fmt::format("{{{}, {}, {}}}", string_literal(to_text(it.tuning)),
                                       it.parent, string_literal(it.source)));
    }
    const Texts lists = {list("Parameter", arguments), list_of_texts(kernels),
                         fallbacks_of(subject.compiled), list("int64_t", thresholds),
                         list("Candidate", candidates)};
    return fmt::format("{}", fmt::join(lists, ", "));
  }

  std::string row_of(const Subject& subject, size_t number) {
    const ir::SourceLocation& at = subject.piece.function->location;
    const heddle_trial::Traits& traits = subject.traits;
    const std::string launcher = subject.name() + options_.suffix;
    return fmt::format(
        "{{{0}, {1}, {2}, {3},\n       {{{4}, {5}, {6}, {7}}}, {8}, launch_by<{9}::{10}>,\n"
        "       {9}::by_footprint, {9}::by_estimate, {9}::by_count, {9}::by_survey, "
        "{9}::by_replay}}",
        string_literal(subject.name()),
        string_literal(fmt::format("{}:{}:{}", at.file->name, at.line, at.column)),
        string_literal(launcher), lists_of(subject), traits.calls_libm, traits.picks_zeros,
        traits.multiplies_up, traits.has_promise, original_of(number),
        fmt::format("heddle_probes::subject_{}", number), launcher);
  }

  const Options& options_;
  std::string arrays_;
  int lists_ = 0;
};

// Declared again as heddle would emit it now, so that a file with another signature does not build.
std::string launcher_declaration(const Subject& subject, const Options& options) {
  const std::string header = emit_header({subject.compiled.lowered}, options);
  return header.substr(header.find("#ifdef __cplusplus"));
}

std::string probes_text(const Subject& subject, size_t number, const Options& options,
                        HelperNames& used) {
  const std::vector<ir::Function> probes = probes_for(subject);
  CodeWriter out;
  for (const std::string name : {"footprint", "replay"}) {
    if (llvm::none_of(probes, [&](const ir::Function& it) { return it.name == name; })) {
      out.line(fmt::format("constexpr auto by_{} = nullptr;", name));
    }
  }
  std::string places = "0";
  for (const int argument : subject.argument_numbers) places += fmt::format(", {}", argument + 1);
  for (const ir::Function& probe : probes) {
    used.merge(helpers_of(probe, {}));
    print_host_function(probe, "void " + probe.name, {}, out);
    out.line(fmt::format("constexpr auto by_{0} = heddle_trial::probe_by<{0}, {1}>;", probe.name,
                         places));
    out.blank_line();
  }
  return fmt::format(
      "extern \"C\" void {0}();\n\nnamespace heddle_probes::subject_{1} {{\n\n{2}\n{3}}}\n\n",
      original_of(number), number, launcher_declaration(subject, options), out.text());
}

// Probes bring their own, since the code on trial may be older. They run on the host, so the
// emulator must leave any primitives among them alone.
std::string probe_helpers(const HelperNames& used, const Target& target) {
  const std::string helpers = prelude_of(Linker(used), target).helpers;
  return fmt::format(
      "namespace heddle_probes {{\n\nnamespace heddle_runtime = "
      "heddle_trial::footprint;\n\n{}}}\n\n",
      std::regex_replace(helpers, std::regex("// Vendor primitives: .*"), ""));
}

// Has each launch say so. Lines keep their numbers.
std::string with_launches_noted(const std::string& text, const std::vector<Subject>& subjects,
                                Platform platform) {
  std::set<llvm::StringRef> kernels;
  for (const Subject& subject : subjects) {
    for (const ir::Function& kernel : subject.compiled.lowered.kernels) kernels.insert(kernel.name);
  }
  const auto is_letter = [](char it) {
    return llvm::isAlnum(it) || it == '_' || it == '$' || !llvm::isASCII(it);
  };
  std::string result;
  llvm::StringRef previous;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const llvm::StringRef gap = rest.take_until(is_letter);
    const llvm::StringRef word = rest.drop_front(gap.size()).take_while(is_letter);
    rest = rest.drop_front(gap.size() + word.size());
    if (llvm::StringRef call = rest; word == "heddle" && call.consume_front("::launch_together(")) {
      result += fmt::format("{}heddle_trial::launching(\"{}\"), heddle", gap.str(),
                            call.ltrim().take_while(is_letter).str());
      continue;
    }
    const bool is_on_cpu = platform == Platform::Cpu;
    const bool is_launch =
        kernels.contains(word) && (is_on_cpu ? previous != "void" : rest.starts_with("<<<"));
    const std::string noted =
        is_launch ? fmt::format("heddle_trial::launching(\"{0}\"), {0}", word.str()) : word.str();
    result += gap.str() + (is_launch && is_on_cpu ? "(" + noted + ")" : noted);
    previous = word;
  }
  return result;
}

std::string machine_text(Task task, Platform platform) {
  const std::string file = fmt::format("trial/{}_{}.h", platform == Platform::Cpu ? "cpu" : "gpu",
                                       task == Task::Verify ? "device" : "clock");
  std::set<std::string> seen;
  std::string text = with_includes("trial/probe_calls.h", seen);
  text += with_includes(file, seen);
  if (platform != Platform::Hip) return text;
  // The emulator has all of its runtime under CUDA's names only.
  return fmt::format("#ifdef HEDDLE_EMULATOR\n{}#else\n{}#endif\n", text,
                     respelled(text, platform));
}

std::string kernel_text(Task task, const std::vector<Subject>& subjects,
                        const ir::SourceFile& emitted, const Options& options) {
  const Platform platform = options.target->platform;
  std::string probes;
  HelperNames used;
  for (size_t at = 0; at < subjects.size(); ++at)
    probes += probes_text(subjects[at], at, options, used);
  // On the CPU, even a small case is then shared among threads.
  const std::string opening = task == Task::Verify ? "#define HEDDLE_WORKGROUP_WORK 512\n" : "";
  return opening + "namespace heddle_trial { void launching(const char*); }\n" +
         line_marker(emitted.name) + with_launches_noted(emitted.text, subjects, platform) + "\n" +
         line_marker("heddle's harness") +
         "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n#pragma nv_diag_suppress 177, 550\n#endif\n" +
         machine_text(task, platform) + probe_helpers(used, *options.target) + probes +
         TableWriter(options).write(task, subjects);
}

// OpenMP's clauses keep their meaning, but its teams have one thread. The CPU's kernels need more.
std::string on_one_thread(const std::string& code) {
  return fmt::format("heddle_trial_teams(0);\n{{\n{}}}\nheddle_trial_teams(1);\n", code);
}

// The callers stand in the user's own file, where they can reach what is static.
std::string with_callers(Task task, const InputFile& input, size_t number,
                         const std::vector<Subject>& subjects) {
  std::string text;
  // Headers may undefine a macro, but not a symbol's name.
  for (const char* name : checked_functions) {
    if (task != Task::Bench)
      text += fmt::format("#pragma redefine_extname {0} heddle_trial_{0}\n", name);
  }
  text +=
      fmt::format("#define main heddle_trial_main_{}\n{}\n\n{}{}", number,
                  input.prologue + insert_calls(*input.source, input.language, {}) + input.epilogue,
                  line_marker("heddle's callers"), template_text("trial/caller_support.h"));
  std::set<std::string> stopping;
  for (size_t at = 0; at < subjects.size(); ++at) {
    const Piece& piece = subjects[at].piece;
    // A failed check then ends only the case, and silently. It may stand in another input's callee.
    for (const auto& [symbol, is_librarys] : piece.caller->last_calls) {
      if ((piece.input == number || is_librarys) && stopping.insert(symbol).second)
        text += fmt::format("\n__asm__(\".set {}, heddle_trial_stop\");", symbol);
    }
    if (piece.input != number) continue;
    text +=
        fmt::format("\n{}{}void {}(void) {{\n{}}}\n", piece.caller->declarations,
                    input.language == Language::Cxx ? "extern \"C\" " : "", original_of(at),
                    task == Task::Verify ? on_one_thread(piece.caller->body) : piece.caller->body);
  }
  return text;
}

// The linker drops the functions that are not on trial, so what those call need not exist.
Words flags_for(Task task, const Words& own, bool has_cxx) {
  Words flags = {"-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-pthread"};
  if (has_cxx) flags.emplace_back("-fno-access-control");
  if (task == Task::Bench) return flags + Words{"-O2"} + own;
  // Unoptimised and on one thread, the C does each operation as written, in the rounding mode set.
  flags = flags + own + Words{"-O0", "-fno-fast-math", "-fsanitize-undefined-trap-on-error"};
  flags.emplace_back("-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds");
  flags.emplace_back("-fsanitize=float-cast-overflow,return,unreachable");
  flags = flags + Words{"-fno-builtin-printf", "-fno-builtin-fprintf"};
  for (const char* name : checked_functions) flags.push_back(fmt::format("-fno-builtin-{}", name));
  return flags;
}

}  // namespace

DropInProgram trial_program(Task task, const std::vector<Subject>& subjects,
                            const ir::SourceFile& emitted, const std::vector<InputFile>& inputs,
                            const Options& options) {
  const SharedFlags shared = share_flags(options.input, inputs);
  const bool has_cxx =
      llvm::any_of(inputs, [](const InputFile& it) { return it.language == Language::Cxx; });
  std::set<std::string> seen;
  DropInProgram program{.compiler_flags = flags_for(task, shared.flags, has_cxx),
                        .kernel_text = kernel_text(task, subjects, emitted, options),
                        .target = options.target,
                        .support_text = with_includes("trial/main.cpp", seen)};
  for (size_t at = 0; at < inputs.size(); ++at) {
    const InputFile& input = inputs[at];
    program.sources.push_back(
        {input.source->name,
         shared.macros[at] + input.flag_macros + with_callers(task, input, at, subjects),
         input.language == Language::C ? SourceLanguage::C : SourceLanguage::Cxx});
    llvm::append_range(program.headers, input.headers);
  }
  return program;
}

}  // namespace heddle
