// Whole files, their encodings, and temporary folders. Failures are HarnessErrors.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace heddle {

// A missing tool, a file that cannot be written or a failed build, with the compiler's message.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Path = std::filesystem::path;

std::string read_file(const Path& file);

// Makes the folders above `file` too.
void write_file(const Path& file, std::string_view text);

// Removed with all that it holds. Links are not followed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// What a file is if it is not text in single bytes or UTF-8, and else "".
inline std::string_view why_not_text(std::string_view content) {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF"))
    return "is saved as UTF-16";
  if (content.find('\0') == std::string_view::npos) return "";
  return "holds NUL bytes, so it is binary or saved as UTF-16";
}

}  // namespace heddle
