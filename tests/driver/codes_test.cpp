#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "tests/frontend/scratch_folder.h"

namespace heddle {
namespace {

const std::filesystem::path project = HEDDLE_PROJECT;

std::vector<std::string> matches(const std::string& text, const std::regex& pattern) {
  std::vector<std::string> found;
  for (std::sregex_iterator it(text.begin(), text.end(), pattern), end; it != end; ++it) {
    found.push_back((*it)[1]);
  }
  return found;
}

std::vector<std::string> documented_codes() {
  return matches(read_file(project / "docs/diagnostics.md"), std::regex("\n## (.*)"));
}

// The string literals in kebab case, but for those of the tables of passes.
std::set<std::string> words_in_source() {
  const std::regex literal("\"([a-z][a-z0-9]*(-[a-z0-9]+)*)\"");
  std::set<std::string> words;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project / "generator")) {
    const std::filesystem::path name = file.path().filename();
    if (!file.is_regular_file() || name == "pipeline.cpp" || name == "cpu_passes.cpp") continue;
    for (const std::string& word : matches(read_file(file.path()), literal)) words.insert(word);
  }
  return words;
}

TEST(Codes, InTheSourceAreDocumented) {
  const std::vector<std::string> documented = documented_codes();
  for (const std::string& word : words_in_source()) {
    if (word.find('-') == std::string::npos) continue;
    EXPECT_THAT(documented, testing::Contains(word));
  }
}

TEST(Codes, InTheDocsAreUsedAndInOrder) {
  const std::vector<std::string> documented = documented_codes();
  const std::set<std::string> used = words_in_source();
  ASSERT_FALSE(documented.empty());
  for (const std::string& code : documented) EXPECT_TRUE(used.contains(code)) << code;
  EXPECT_THAT(documented, testing::ElementsAreArray(
                              std::set<std::string>(documented.begin(), documented.end())));
}

}  // namespace
}  // namespace heddle
