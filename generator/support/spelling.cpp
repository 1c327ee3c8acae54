#include "generator/support/spelling.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <vector>

namespace heddle {
namespace {

// Without leading dashes, which would make all options alike, and in lower case.
std::string letters_of(std::string_view name) {
  std::string letters(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  for (char& c : letters) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return letters;
}

// Swapping two neighbours is one edit, as are adding, dropping and changing a letter.
size_t edits_between(std::string_view a, std::string_view b) {
  std::vector edits(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& least = edits[i][j];
      least = std::max(i, j);
      if (i == 0 || j == 0) continue;
      least = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                        edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        least = std::min(least, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

// As in --strict for --strict-fp, or generate for gen.
bool share_a_stem(std::string_view a, std::string_view b) {
  return std::min(a.size(), b.size()) >= 3 && (a.starts_with(b) || b.starts_with(a));
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> known) {
  const std::string slip = letters_of(typed);
  std::optional<std::string_view> nearest;
  size_t fewest = 0;
  for (const std::string_view name : known) {
    const std::string letters = letters_of(name);
    const size_t edits = edits_between(slip, letters);
    const bool is_close =
        edits <= std::max(slip.size(), letters.size()) / 3 || share_a_stem(slip, letters);
    if (is_close && (!nearest || edits < fewest)) {
      nearest = name;
      fewest = edits;
    }
  }
  return nearest;
}

}  // namespace heddle
