#include "generator/tools/output/output_files.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <optional>

#include "generator/support/errors.h"
#include "generator/support/process.h"
#include "generator/tools/output/depfile.h"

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

// Nothing if there is no such file.
std::optional<std::string> present_text(const std::string& path) {
  if (!fs::exists(path)) return std::nullopt;
  if (!fs::is_regular_file(path)) fail(path, "it is not a regular file");
  const auto content = llvm::MemoryBuffer::getFile(path);
  check(path, content.getError());
  return (*content)->getBuffer().str();
}

void check_is_own(const OutputFile& file, const std::string& text) {
  const bool is_own = file.is_depfile ? is_own_depfile(text) : text.starts_with(file.first_line);
  if (!text.empty() && !is_own) fail(file.path, "it has content that heddle did not generate");
}

bool needs_writing(const OutputFile& file) {
  const std::string text = present_text(file.path).value_or("");
  check_is_own(file, text);
  return file.is_depfile || text != file.text;
}

// A stream that is destroyed with an error ends the program.
void check_stream(const std::string& path, llvm::raw_fd_ostream& stream) {
  const std::error_code error = stream.error();
  stream.clear_error();
  check(path, error);
}

void print_diff(const OutputFile& file, const std::string& present) {
  const TemporaryFolder folder;
  const Path before = folder.path() / "before";
  const Path after = folder.path() / "after";
  write_file(before, present);
  write_file(after, file.text);
  // `patch` needs a tab to tell where a name with a space ends.
  const std::string label = file.path + (file.path.find(' ') == std::string::npos ? "" : "\t");
  run_in_foreground(
      {find_tool("diff").value_or("diff"), "-au", "-L", label, "-L", label, before, after},
      {"LC_ALL=C"});
}

// A file's new text beside its place, removed unless it is put there.
class StagedFile {
 public:
  explicit StagedFile(const OutputFile& file) : path_(file.path), place_(resolved(file.path)) {
    // The path is no part of the pattern, since it may hold a '%' of its own.
    fs::createUniquePath(".%%%%%%%%.tmp", staged_, /*MakeAbsolute=*/false);
    staged_.insert(staged_.begin(), place_.begin(), place_.end());
    std::error_code error;
    llvm::raw_fd_ostream stream(staged_, error, fs::CD_CreateNew);
    check(path_, error);
    remover_.setFile(staged_);
    stream << file.text;
    stream.close();
    check_stream(path_, stream);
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

void check_is_no_input(const std::string& path, const std::vector<InputFile>& inputs,
                       const std::vector<std::string>& others) {
  const auto is_path = [&](const std::string& other) { return same_file(path, other); };
  if (std::ranges::any_of(others, is_path)) fail(path, "it is an input");
  for (const InputFile& input : inputs) {
    if (is_path(input.source->name) || std::ranges::any_of(input.headers, is_path)) {
      fail(path, "it is an input");
    }
  }
}

void write_files(const std::vector<OutputFile>& files, const std::vector<InputFile>& inputs) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    // A source may include the header of its own launchers, so what heddle wrote may be replaced.
    for (const InputFile& input : inputs) {
      if (same_file(file.path, input.source->name)) fail(file.path, "it is an input");
    }
    if (needs_writing(file)) staged.emplace_back(file);
  }
  for (StagedFile& file : staged) file.put_in_place();
}

void check_files(const std::vector<OutputFile>& files, Diagnostics& diagnostics) {
  for (const OutputFile& file : files) {
    const std::optional<std::string> text = present_text(file.path);
    if (text == file.text) continue;
    check_is_own(file, text.value_or(""));
    diagnostics.report(error_at({}, "stale-output",
                                fmt::format("'{}' is {}", file.path, text ? "stale" : "missing"),
                                "the same command without --check writes it"));
    print_diff(file, text.value_or(""));
  }
}

void write_standard_output(const std::string& text) {
  llvm::outs() << text;
  llvm::outs().flush();
  check_stream("standard output", llvm::outs());
}

}  // namespace heddle
