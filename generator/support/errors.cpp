#include "generator/support/errors.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace heddle {

std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> known) {
  // Leading dashes would make all options alike.
  const std::string slip = llvm::StringRef(typed).ltrim('-').lower();
  std::optional<std::string_view> nearest;
  unsigned fewest = 0;
  for (const std::string_view name : known) {
    const std::string meant = llvm::StringRef(name).ltrim('-').lower();
    const unsigned edits = llvm::StringRef(slip).edit_distance(meant);
    const bool is_swap = edits == 2 && std::ranges::is_permutation(slip, meant);
    // As in --strict for --strict-fp, or generate for gen.
    const bool shares_stem = std::min(slip.size(), meant.size()) >= 3 &&
                             (slip.starts_with(meant) || meant.starts_with(slip));
    const bool is_close =
        edits <= std::max(slip.size(), meant.size()) / 3 || is_swap || shares_stem;
    if (is_close && (!nearest || edits < fewest)) {
      nearest = name;
      fewest = edits;
    }
  }
  return nearest;
}

}  // namespace heddle
