#include "generator/support/files.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

namespace heddle {
namespace {

[[noreturn]] void fail(const std::string& action, const Path& path) {
  throw HarnessError("cannot " + action + " '" + path.string() + "': " + std::strerror(errno));
}

}  // namespace

std::string read_file(const Path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) fail("read", file);
  return {std::istreambuf_iterator<char>(in), {}};
}

void write_file(const Path& file, std::string_view text) {
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
  std::ofstream out(file, std::ios::binary);
  out << text;
  out.close();
  if (!out) fail("write", file);
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  std::string name = absolute(Path(parent.str().str()) / "heddle-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw HarnessError(fmt::format(
        "cannot make a temporary folder in '{}': {}; set TMPDIR to a folder that can be written",
        parent.str().str(), std::strerror(errno)));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace heddle
