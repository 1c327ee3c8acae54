#include "generator/emit/helpers.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <ranges>
#include <set>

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

}  // namespace

std::string helpers_for(std::string_view code) {
  NameSet needed;
  for (const StringRef rest : llvm::drop_begin(llvm::split(code, "heddle::"))) {
    needed.insert(rest.take_while(is_word_character));
  }
  const std::string all = std::string(templates::helpers) + "\n" +
                          std::string(templates::team_helpers) + "\n" +
                          std::string(templates::scan_helpers);
  const std::string portable = chosen_from(all, needed);

  // The emulator replaces what lies between the file's first and last lines, so those always stay.
  const auto [first_line, rest] = StringRef(templates::vendor_primitives).rtrim().split('\n');
  const auto [source, last_line] = rest.rsplit('\n');
  std::string vendor = chosen_from(source, needed);
  if (!vendor.empty()) vendor = first_line.str() + "\n" + vendor + last_line.str() + "\n\n";

  if (portable.empty() && vendor.empty()) return {};
  return "namespace heddle {\n\n" + vendor + portable + "\n}  // namespace heddle\n\n";
}

}  // namespace heddle
