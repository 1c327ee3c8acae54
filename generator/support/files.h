// Whole files and temporary folders. Failures are HarnessErrors.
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

}  // namespace heddle
