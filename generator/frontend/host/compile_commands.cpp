#include "generator/frontend/host/compile_commands.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <utility>

#include "generator/frontend/host/sorted_flags.h"
#include "generator/support/errors.h"

namespace heddle {
namespace {

using clang::tooling::CompileCommand;

class RecordedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  explicit RecordedFiles(Words& opened)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), opened_(opened) {}

  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(
      const llvm::Twine& path) override {
    opened_.push_back(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  Words& opened_;
};

// A shell keeps the backslash of "-DK='\t'". Clang's reader drops it, unless it is doubled.
std::string with_backslashes_kept(llvm::StringRef json) {
  constexpr llvm::StringLiteral key = R"("command")";
  constexpr llvm::StringLiteral backslash = R"(\\)";
  std::string text;
  const auto copy = [&](size_t bytes) {
    const llvm::StringRef copied = json.take_front(bytes);
    text += copied;
    json = json.substr(bytes);
    return copied;
  };
  const auto copy_letter = [&] { return copy(json.starts_with("\\") ? 2 : 1); };
  while (!json.empty()) {
    copy(json.find(key));
    copy(key.size());
    if (!json.ltrim().starts_with(":")) continue;
    copy(json.find('"'));
    copy(1);
    for (char quote = 0; !json.empty() && json.front() != '"';) {
      const llvm::StringRef letter = copy_letter();
      if (letter == backslash && quote != '\'') {
        const bool is_escape = json.find_first_of("\\$`") == 0;
        if (quote != 0 && !is_escape) text += backslash;
        copy_letter();
      } else if (letter.back() == quote) {
        quote = 0;
      } else if (quote == 0 && (letter.back() == '"' || letter.back() == '\'')) {
        quote = letter.back();
      }
    }
  }
  return text;
}

std::vector<CompileCommand> entries_in(const Path& database) {
  const auto content = llvm::MemoryBuffer::getFile(database.string());
  std::string problem = content.getError().message();
  if (content) {
    const auto entries = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
        with_backslashes_kept((*content)->getBuffer()), problem,
        clang::tooling::JSONCommandLineSyntax::Gnu);
    if (entries) return entries->getAllCompileCommands();
  }
  throw UsageError(fmt::format("cannot read '{}': {}", database.string(), problem));
}

BuildCommand command_of(const Words& words, const Path& folder) {
  const Path program = words.front();
  const frontend::SortedFlags flags =
      frontend::sort_flags({words.begin() + 1, words.end()}, folder);
  // Such a driver takes a `.c` file for C++.
  const bool is_for_cxx = program.filename().string().find("++") != std::string::npos;
  return {.compiler = Words{program.has_parent_path() ? folder / program : program} +
                      flags.clang_only + flags.host_only,
          .flags = (is_for_cxx ? Words{"-xc++"} : Words{}) + flags.portable};
}

}  // namespace

Words with_response_files(const Words& words, const std::string& folder, Words& read_files) {
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  RecordedFiles files(read_files);
  llvm::cl::ExpansionContext expansion(memory, llvm::cl::TokenizeGNUCommandLine);
  expansion.setVFS(&files).setCurrentDir(folder);
  if (llvm::Error error = expansion.expandResponseFiles(expanded)) {
    throw UsageError(llvm::toString(std::move(error)));
  }
  for (const char* word : expanded) {
    if (*word == '@') throw UsageError(fmt::format("there is no response file '{}'", word + 1));
  }
  return {expanded.begin(), expanded.end()};
}

std::map<std::string, BuildCommand> commands_from_build(const std::string& place,
                                                        const Words& files, Words& read_files) {
  const Path database =
      llvm::sys::fs::is_directory(place) ? Path(place) / "compile_commands.json" : Path(place);
  read_files.push_back(database);
  const std::vector<CompileCommand> entries = entries_in(database);
  const auto folder_of = [&](const CompileCommand& entry) {
    return absolute(database).parent_path() / entry.Directory;
  };
  std::map<std::string, BuildCommand> commands;
  for (const std::string& file : files) {
    const auto entry = llvm::find_if(entries, [&](const CompileCommand& it) {
      return llvm::sys::fs::equivalent((folder_of(it) / it.Filename).string(), file);
    });
    if (entry == entries.end()) {
      throw UsageError(fmt::format("'{}' has no entry for '{}'", database.string(), file));
    }
    const Words words = with_response_files(entry->CommandLine, folder_of(*entry), read_files);
    if (words.empty()) {
      throw UsageError(fmt::format("'{}' has no command for '{}'", database.string(), file));
    }
    commands[file] = command_of(words, folder_of(*entry));
  }
  return commands;
}

}  // namespace heddle
