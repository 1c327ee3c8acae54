// How editors save text.
#pragma once

#include <string_view>

namespace heddle {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// What a file is if it is not text in single bytes or UTF-8, and else "".
inline std::string_view why_not_text(std::string_view content) {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF"))
    return "is saved as UTF-16";
  if (content.find('\0') == std::string_view::npos) return "";
  return "holds NUL bytes, so it is binary or saved as UTF-16";
}

}  // namespace heddle
