#include "generator/tools/harness/self_contained.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "generator/target/respell.h"
#include "generator/tools/harness/support_files.h"

namespace heddle {
namespace {

// Expands the runtime's own includes, each once, and gives its namespace internal linkage.
class Inliner {
 public:
  std::string text_of(const std::string& name) {
    if (!seen_.insert(name).second) return "";
    const auto file = std::ranges::find(files_, name, &SupportFile::name);
    std::istringstream lines{std::string(files_.at(file - files_.begin()).text)};
    std::string text;
    for (std::string line; std::getline(lines, line);) text += expanded(line);
    return text;
  }

 private:
  std::string expanded(const std::string& line) {
    constexpr std::string_view include = "#include \"";
    if (line.starts_with(include)) {
      return text_of(line.substr(include.size(), line.size() - include.size() - 1));
    }
    if (line == "#pragma once") return "";
    if (line == "namespace heddle_runtime {") return "namespace {\n" + line + "\n";
    if (line == "}  // namespace heddle_runtime") return line + "\n}  // namespace\n";
    return line + "\n";
  }

  std::vector<SupportFile> files_ = runtime_files();
  std::set<std::string> seen_;
};

}  // namespace

std::string self_contained(std::string_view glue, Platform platform) {
  constexpr std::string_view include = "#include \"heddle_drop_in.h\"\n";
  std::string text(glue);
  const size_t at = text.find(include);
  if (at == std::string::npos) return text;
  Inliner inliner;
  text.replace(at, include.size(), respelled(inliner.text_of("heddle_drop_in.h"), platform));
  // The definitions go last, so that the macros of their headers cannot meet the user's names.
  return text + "\n#define HEDDLE_NO_STATISTICS\n" +
         respelled(inliner.text_of("drop_in.cpp"), platform);
}

}  // namespace heddle
