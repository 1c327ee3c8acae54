#include "generator/emit/helpers.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <ranges>
#include <set>

#include "generator/target/respell.h"

namespace heddle {
namespace {

using llvm::StringRef;
using NameSet = std::set<StringRef>;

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

void add_words(StringRef helper, NameSet& words) {
  for (StringRef line : llvm::split(helper, '\n')) {
    while (!is_comment(line) && !line.empty()) {
      line = line.drop_until(is_word_character);
      words.insert(line.take_while(is_word_character));
      line = line.drop_while(is_word_character);
    }
  }
}

// Adds what the chosen helpers use to `needed`.
std::string chosen_from(StringRef source, NameSet& needed) {
  llvm::SmallVector<StringRef> all;
  source.rtrim().split(all, "\n\n");
  std::string text;
  for (const StringRef helper : std::views::reverse(all)) {
    if (!needed.contains(name_of(helper))) continue;
    add_words(helper, needed);
    text.insert(0, helper.str() + (text.empty() ? "\n" : "\n\n"));
  }
  return text;
}

NameSet helpers_named_in(std::string_view code) {
  NameSet names;
  for (const StringRef rest : llvm::drop_begin(llvm::split(code, "heddle::"))) {
    names.insert(rest.take_while(is_word_character));
  }
  return names;
}

}  // namespace

std::string helpers_from(std::string_view source, std::string_view code) {
  NameSet needed = helpers_named_in(code);
  return chosen_from(source, needed);
}

std::string helpers_for(std::string_view code, const Target& target) {
  NameSet needed = helpers_named_in(code);
  const std::string all_portable =
      fmt::format("{}\n{}\n{}\n{}\n{}", templates::helpers, templates::range_helpers,
                  templates::team_helpers, templates::scan_helpers, templates::step_helpers);
  const std::string portable = chosen_from(all_portable, needed);
  const bool is_hip = target.platform == Platform::Hip;
  const std::string all_vendor =
      fmt::format("{}\n{}", is_hip ? templates::hip_primitives : templates::cuda_primitives,
                  templates::runtime_primitives);
  const std::string vendor = chosen_from(all_vendor, needed);

  std::string text;
  if (is_hip || needed.contains("warp_lanes")) {
    text = fmt::format("{}constexpr int warp_lanes = {};\n{}\n", is_hip ? "[[maybe_unused]] " : "",
                       target.warp_lanes, is_hip ? templates::wave_check : "");
  }
  // The emulator replaces what lies between these two comments.
  if (!vendor.empty())
    text += "// Vendor primitives: begin.\n" + vendor + "// Vendor primitives: end.\n\n";
  if (!portable.empty()) text += portable + "\n";
  if (text.empty()) return {};
  return "namespace heddle {\n\n" + respelled(text, target.platform) + "}  // namespace heddle\n\n";
}

}  // namespace heddle
