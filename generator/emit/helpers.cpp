#include "generator/emit/helpers.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <vector>

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/CRC.h>

#include "generator/emit/checked_calls.h"
#include "generator/emit/expr_printer.h"
#include "generator/support/template_files.h"
#include "generator/target/respell.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

using llvm::StringRef;

// Helpers that need a newer card or host compiler, or a header that is slow to compile.
constexpr std::string_view grid_macro = "HEDDLE_USES_GRID";
constexpr std::string_view dots_macro = "HEDDLE_USES_DOT_WORDS";
constexpr std::string_view halves_macro = "HEDDLE_USES_HALVES";
constexpr std::array all_macros = {grid_macro, dots_macro, halves_macro, lanes_macro,
                                   strict_fp_macro};
constexpr auto gates = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"sync_grid", grid_macro},
    {"dot_words", dots_macro},
    {"from_half", halves_macro},
    {"to_half", halves_macro},
});

constexpr std::string_view survey_includes =
    "\n#include <algorithm>\n#include <map>\n#include <vector>\n";
constexpr std::string_view system_includes =
    "#ifdef __linux__\n#include <errno.h>\n#include <sys/uio.h>\n#include <unistd.h>\n#endif\n";

bool is_word_character(char it) { return llvm::isAlnum(it) || it == '_'; }

bool is_comment(StringRef line) { return line.ltrim().starts_with("//"); }

// The last word before the parameters of a function, the body of a struct or a constant's value.
StringRef name_of(StringRef helper) {
  for (const StringRef line : llvm::split(helper, '\n')) {
    if (is_comment(line) || line.starts_with("template")) continue;
    const StringRef end = line.starts_with("struct") ? " {" : line.contains('(') ? "(" : " =";
    return line.split(end).first.rsplit(' ').second;
  }
  return {};
}

void add_words(StringRef helper, HelperNames& words) {
  for (StringRef line : llvm::split(helper, '\n')) {
    while (!is_comment(line) && !line.empty()) {
      line = line.drop_until(is_word_character);
      words.emplace(line.take_while(is_word_character));
      line = line.drop_while(is_word_character);
    }
  }
}

std::string joined(std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names)
    text += fmt::format("{}\n", template_text(fmt::format("device/{}.cuh", name)));
  return text;
}

// A helper that uses one behind a macro stands behind it too.
std::string with_gates(const llvm::SmallVector<StringRef>& helpers) {
  std::map<std::string_view, std::string_view> macros(gates.begin(), gates.end());
  std::string text;
  for (const StringRef helper : helpers) {
    HelperNames words;
    add_words(helper, words);
    const auto gate =
        std::ranges::find_if(macros, [&](auto& it) { return words.contains(it.first); });
    if (!text.empty()) text += '\n';
    if (gate == macros.end()) {
      text += helper.str() + '\n';
    } else {
      text += fmt::format("#ifdef {}\n{}\n#endif\n", gate->second, helper.str());
      macros.emplace(name_of(helper), gate->second);
    }
  }
  return text;
}

// The file may be built for another architecture than the one that it was written for.
std::string resident_threads_text() {
  std::map<int, std::vector<std::string>> tests;
  for (const Target& it : all_targets()) {
    if (it.platform == Platform::Cuda && it.resident_threads > threads_on_any_card)
      tests[it.resident_threads].push_back(fmt::format("__CUDA_ARCH__ == {}0", it.arch.substr(3)));
  }
  constexpr std::string_view line = "[[maybe_unused]] constexpr int resident_threads";
  std::string text;
  for (const auto& [threads, archs] : tests) {
    constexpr size_t tests_on_a_line = 3;
    text += text.empty() ? "#if " : "#elif ";
    for (size_t at = 0; at < archs.size(); ++at)
      text += (at == 0 ? "" : at % tests_on_a_line == 0 ? " || \\\n    " : " || ") + archs[at];
    text += fmt::format("\n{} = {};\n", line, threads);
  }
  return fmt::format("{}#else\n{} = {};\n#endif\n\n", text, line, threads_on_any_card);
}

uint32_t version_of(const Prelude& shared) {
  return llvm::crc32(llvm::arrayRefFromStringRef(shared.directives + shared.helpers));
}

Prelude gpu_prelude(Linker& linker, const Target& target) {
  const bool is_hip = target.platform == Platform::Hip;
  const std::string portable = linker.chosen_from(
      joined({"portable_helpers", "complex_helpers", "helpers", "line_helpers", "range_helpers",
              "team_helpers", "scan_helpers", "sum_helpers", "step_helpers", "scatter_helpers",
              "rehearsal_helpers", "row_helpers"}));
  const std::string vendor = linker.chosen_from(
      joined({is_hip ? "hip_primitives" : "cuda_primitives", "runtime_primitives"}));

  std::string text;
  if (is_hip || linker.needs("warp_lanes")) {
    text = fmt::format(
        "{}constexpr int warp_lanes = {};\n{}\n", is_hip ? "[[maybe_unused]] " : "",
        is_hip && linker.is_shared() ? "HEDDLE_WARP_LANES" : std::to_string(target.warp_lanes),
        is_hip ? template_text("device/wave_check.cuh") : "");
  }
  if (linker.needs("resident_threads")) text += resident_threads_text();
  // The emulator replaces what lies between these two comments.
  if (!vendor.empty())
    text += "// Vendor primitives: begin.\n" + vendor + "// Vendor primitives: end.\n\n";
  if (!portable.empty()) text += portable + "\n";
  return {
      fmt::format("{}#include <{}>\n#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n"
                  "#include <string.h>\n{}{}",
                  is_hip ? "" : linker.section(grid_macro, "#include <cooperative_groups.h>\n"),
                  (is_hip ? hip_dialect : cuda_dialect).runtime_header,
                  linker.needs("pool_of") ? "\n#include <map>\n#include <mutex>\n" : "",
                  linker.needs("RowSurvey") || linker.needs("Rehearsal") ? survey_includes : ""),
      text.empty() ? ""
                   : "namespace heddle {\n\n" + respelled(text, target.platform) +
                         "}  // namespace heddle\n\n",
      linker.macros() +
          (is_hip ? fmt::format("#define HEDDLE_WARP_LANES {}\n", target.warp_lanes) : "")};
}

Prelude cpu_prelude(Linker& linker) {
  // Some of the GPU's helpers serve as they are, but for their qualifiers.
  std::string all = joined({"portable_helpers", "complex_helpers", "range_helpers"});
  all += template_text("cpu/helpers.inc");
  all += "\n" + joined({"row_helpers"});
  for (const char* word : {"__host__ ", "__device__ "})
    all = llvm::join(llvm::split(all, word), "");
  const std::string helpers = linker.chosen_from(all);
  return {
      fmt::format("{}{}{}{}{}", template_text("cpu/prelude.inc"),
                  linker.needs("RowSurvey") ? survey_includes : "",
                  linker.needs("RowSurvey") ? system_includes : "",
                  linker.section(lanes_macro, template_text("cpu/lanes.inc")),
                  linker.section(strict_fp_macro, template_text("cpu/strict_fp.inc"))),
      helpers.empty() ? "" : "namespace heddle {\n\n" + helpers + "\n}  // namespace heddle\n\n",
      linker.macros()};
}

}  // namespace

HelperNames helpers_of(const Function& function, const PrintStyle& style, bool is_launcher) {
  HelperNames names;
  const auto add = [&](llvm::StringRef spelling) {
    if (spelling.consume_front("heddle::")) names.insert(spelling.str());
  };
  const auto add_type = [&](const Type& type) {
    add(type.form == Form::Vector ? "heddle::Vector" : type.record);
  };
  const auto add_expr = [&](const Expr& expr) {
    add_type(expr.type());
    const Expr printed = as_helper_call(expr);
    if (const auto* it = printed.as<Call>()) add(spelling_of(*it, style.is_for_cpu));
  };
  for (const Parameter& it : function.parameters) add_type(it.var.type);
  for (const Expr& it : function.launch_bounds) visit_exprs(it, add_expr);
  visit_exprs(function.body, add_expr);
  visit_stmts(function.body, [&](const Stmt& stmt) {
    if (const Expr made = call_in(stmt)) add_expr(made);
    if (const auto* it = stmt.as<Declare>()) add_type(it->var.type);
    if (const auto* it = stmt.as<Allocate>(); it && it->memory == Memory::Scratch) {
      if (!style.is_for_cpu || !fits_stack(*it))
        names.insert(style.is_for_cpu || !is_launcher ? "Buffer" : "Scratch");
    }
    if (stmt.as<ForLoop>() && stmt.as<ForLoop>()->binding == Binding::Team)
      names.emplace(lanes_macro);
    if (const auto* it = stmt.as<Launch>()) {
      if (it->is_cooperative) names.insert("launch_together");
      if (style.is_for_cpu && !it->grid.type().is_integer()) names.insert("launch");
    }
  });
  const bool is_bounded = !style.is_for_cpu && style.dialect.bounds_resident_blocks;
  if (is_bounded && function.threads * function.resident_blocks > threads_on_any_card)
    names.insert("resident");
  return names;
}

HelperNames helpers_of(const Program& program, const PrintStyle& style) {
  HelperNames names = helpers_of(style.is_for_cpu ? program.host : with_checked_calls(program.host),
                                 style, /*is_launcher=*/true);
  for (const Function& kernel : program.kernels) names.merge(helpers_of(kernel, style));
  for (const Function& callee : program.host.callees) names.merge(helpers_of(callee, style));
  return names;
}

std::string Linker::chosen_from(std::string_view source) {
  llvm::SmallVector<StringRef> all;
  StringRef(source).rtrim().split(all, "\n\n");
  if (is_shared()) return with_gates(all);
  std::string text;
  for (const StringRef helper : std::views::reverse(all)) {
    if (!needs(name_of(helper))) continue;
    add_words(helper, *needed_);
    text.insert(0, helper.str() + (text.empty() ? "\n" : "\n\n"));
  }
  for (const auto& [helper, macro] : gates) {
    if (needs(helper)) needed_->emplace(macro);
  }
  return text;
}

std::string Linker::section(std::string_view macro, std::string_view text) const {
  if (is_shared()) return fmt::format("#ifdef {}\n{}#endif\n", macro, text);
  return std::string(needs(macro) ? text : "");
}

std::string Linker::macros() const {
  std::string text;
  for (const std::string& name : needed_.value_or(HelperNames())) {
    if (std::ranges::count(all_macros, name) != 0) text += "#define " + name + "\n";
  }
  return text;
}

Prelude prelude_of(Linker linker, const Target& target) {
  return target.platform == Platform::Cpu ? cpu_prelude(linker) : gpu_prelude(linker, target);
}

std::string header_of(const Prelude& shared) {
  // A build's -DN=4 must not break the `template <int N>` of a helper that it does not even use.
  HelperNames words;
  add_words(shared.helpers, words);
  std::string hide;
  std::string restore;
  for (const std::string& word : words) {
    if (word.size() != 1 || !llvm::isUpper(word.front())) continue;
    hide += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", word);
    restore += fmt::format("#pragma pop_macro(\"{}\")\n", word);
  }
  return fmt::format("{}\n#pragma once\n\n#define HEDDLE_HELPERS_VERSION {:#010x}\n\n{}\n{}{}\n{}",
                     generated_first_line, version_of(shared), shared.directives, hide,
                     in_unnamed_namespace(shared.helpers), restore);
}

std::string inclusion_of(const Prelude& shared, std::string_view path, const Prelude& own) {
  return fmt::format(
      "{}#include \"{}\"\nstatic_assert(HEDDLE_HELPERS_VERSION == {:#010x}, "
      "\"Stale helpers: run heddle gen again.\");\n",
      own.macros, path, version_of(shared));
}

}  // namespace heddle
