#include "generator/driver/output_files.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <string_view>

#include "generator/emit/gpu_file.h"

namespace heddle {
namespace {

namespace fs = llvm::sys::fs;

[[noreturn]] void fail(const std::string& path, std::string_view why) {
  throw OutputError(fmt::format("cannot write '{}': {}", path, why));
}

void check(const std::string& path, std::error_code error) {
  if (error) fail(path, error.message());
}

// With symbolic links followed, so that a link to the output stays a link.
std::string resolved(const std::string& path) {
  std::error_code error;
  const auto real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real.string();
}

void check_replaceable(const std::string& path) {
  if (!fs::exists(path)) return;
  if (!fs::is_regular_file(path)) fail(path, "it is not a regular file");
  const auto content = llvm::MemoryBuffer::getFile(path);
  check(path, content.getError());
  const llvm::StringRef text = (*content)->getBuffer();
  if (!text.empty() && !text.starts_with(generated_first_line)) {
    fail(path, "it has content that heddle did not generate");
  }
}

void write_all(llvm::raw_fd_ostream& stream, const std::string& path, const std::string& text) {
  stream << text;
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  check(path, error);
}

// A file's new text beside its place, removed unless it is put there.
class StagedFile {
 public:
  explicit StagedFile(const OutputFile& file) : path_(file.path), place_(resolved(file.path)) {
    int descriptor = -1;
    check(path_, fs::createUniqueFile(place_ + ".%%%%%%.tmp", descriptor, staged_));
    remover_.setFile(staged_);
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    write_all(stream, path_, file.text);
  }

  void put_in_place() {
    check(path_, fs::rename(staged_, place_));
    remover_.releaseFile();
  }

 private:
  std::string path_;
  std::string place_;
  llvm::SmallString<256> staged_;
  llvm::FileRemover remover_;
};

}  // namespace

bool same_file(const std::string& first, const std::string& second) {
  return fs::equivalent(first, second) || resolved(first) == resolved(second);
}

void check_is_no_input(const std::string& path, const std::vector<InputFile>& inputs) {
  const auto is_path = [&](const std::string& other) { return same_file(path, other); };
  for (const InputFile& input : inputs) {
    if (is_path(input.source->name) || std::ranges::any_of(input.headers, is_path)) {
      fail(path, "it is an input");
    }
  }
}

void write_files(const std::vector<OutputFile>& files, const std::vector<InputFile>& inputs) {
  for (const OutputFile& file : files) {
    // A source may include the header of its own launchers, so what heddle wrote may be replaced.
    for (const InputFile& input : inputs) {
      if (same_file(file.path, input.source->name)) fail(file.path, "it is an input");
    }
    check_replaceable(file.path);
  }
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) staged.emplace_back(file);
  for (StagedFile& file : staged) file.put_in_place();
}

void write_standard_output(const std::string& text) {
  write_all(llvm::outs(), "standard output", text);
}

}  // namespace heddle
