// The edits are the shortest, found by Myers's greedy search along diagonals.
#include "generator/tools/output/unified_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace heddle {
namespace {

using Lines = std::vector<std::string_view>;

constexpr size_t context_lines = 3;
// The search's memory grows as the square of this. Beyond it, the whole file is replaced.
constexpr int most_edits = 4000;

struct Edit {
  char sign{};  // ' ', '-' or '+'.
  std::string_view line;
};

// Each keeps its newline.
Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// reach[d][i] is how many old lines the best path of d edits has passed, where i of those edits
// drop a line and the others add one.
using Reach = std::vector<std::vector<int>>;

bool ends_in_addition(const Reach& reach, int d, int i) {
  return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
}

// Where the path's last run of equal lines starts.
int after_last_edit(const Reach& reach, int d, int i) {
  if (d == 0) return 0;
  return ends_in_addition(reach, d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
}

std::vector<Edit> trace_back(const Reach& reach, int i, const Lines& before, const Lines& after) {
  std::vector<Edit> edits;
  for (int d = static_cast<int>(reach.size()) - 1; d >= 0; --d) {
    const int start = after_last_edit(reach, d, i);
    for (int x = reach[d][i]; x > start; --x) edits.push_back({' ', before[x - 1]});
    if (d == 0) break;
    if (ends_in_addition(reach, d, i)) {
      edits.push_back({'+', after[start + d - (2 * i) - 1]});
    } else {
      edits.push_back({'-', before[start - 1]});
      --i;
    }
  }
  std::ranges::reverse(edits);
  return edits;
}

std::vector<Edit> edits_between(const Lines& before, const Lines& after) {
  const int old_count = static_cast<int>(before.size());
  const int new_count = static_cast<int>(after.size());
  Reach reach;
  for (int d = 0; d <= most_edits; ++d) {
    reach.emplace_back(d + 1);
    for (int i = 0; i <= d; ++i) {
      int x = after_last_edit(reach, d, i);
      int y = x + d - (2 * i);
      for (; x < old_count && y < new_count && before[x] == after[y]; ++x) ++y;
      reach[d][i] = x;
      if (x == old_count && y == new_count) return trace_back(reach, i, before, after);
    }
  }
  std::vector<Edit> edits;
  edits.reserve(before.size() + after.size());
  for (const std::string_view line : before) edits.push_back({'-', line});
  for (const std::string_view line : after) edits.push_back({'+', line});
  return edits;
}

// A hunk's place in the version that lacks the lines marked `absent`.
std::string range_of(std::span<const Edit> earlier, std::span<const Edit> hunk, char absent) {
  const auto is_present = [&](const Edit& edit) { return edit.sign != absent; };
  const auto count = std::ranges::count_if(hunk, is_present);
  return fmt::format("{},{}", std::ranges::count_if(earlier, is_present) + (count > 0 ? 1 : 0),
                     count);
}

std::string hunk_text(std::span<const Edit> earlier, std::span<const Edit> hunk) {
  std::string text =
      fmt::format("@@ -{} +{} @@\n", range_of(earlier, hunk, '+'), range_of(earlier, hunk, '-'));
  for (const Edit& edit : hunk) {
    (text += edit.sign) += edit.line;
    if (!edit.line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
  }
  return text;
}

}  // namespace

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return "";
  const std::vector<Edit> all = edits_between(lines_of(before), lines_of(after));
  const std::span<const Edit> edits = all;
  // `patch` needs a tab to tell where such a name ends.
  std::string text = fmt::format("--- {0}{1}\n+++ {0}{1}\n", path,
                                 path.find(' ') == std::string_view::npos ? "" : "\t");
  for (size_t at = 0; at < edits.size(); ++at) {
    if (edits[at].sign == ' ') continue;
    const size_t begin = at - std::min(at, context_lines);
    size_t last = at;
    for (; at + 1 < edits.size() && at <= last + (2 * context_lines); ++at) {
      if (edits[at + 1].sign != ' ') last = at + 1;
    }
    const size_t end = std::min(edits.size(), last + 1 + context_lines);
    text += hunk_text(edits.first(begin), edits.subspan(begin, end - begin));
  }
  return text;
}

}  // namespace heddle
