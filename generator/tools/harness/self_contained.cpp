#include "generator/tools/harness/self_contained.h"

#include <regex>
#include <set>

#include "generator/support/template_files.h"
#include "generator/target/respell.h"

namespace heddle {
namespace {

// With internal linkage.
std::string runtime_text(const char* name, Platform platform, std::set<std::string>& seen) {
  static const std::regex opening("\nnamespace heddle_runtime \\{");
  static const std::regex closing("\n\\}  // namespace heddle_runtime");
  const std::string text =
      std::regex_replace(with_includes(name, seen), opening, "\nnamespace {$&");
  return respelled(std::regex_replace(text, closing, "$&\n}  // namespace"), platform);
}

}  // namespace

std::string self_contained(std::string_view glue, Platform platform) {
  constexpr std::string_view include = "#include \"heddle_drop_in.h\"\n";
  std::string text(glue);
  const size_t at = text.find(include);
  if (at == std::string::npos) return text;
  std::set<std::string> seen;
  text.replace(at, include.size(), runtime_text("runtime/heddle_drop_in.h", platform, seen));
  // The definitions go last, so that the macros of their headers cannot meet the user's names.
  return text + "\n#define HEDDLE_NO_STATISTICS\n" +
         runtime_text("runtime/drop_in.cpp", platform, seen);
}

}  // namespace heddle
