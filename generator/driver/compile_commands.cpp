#include "generator/driver/compile_commands.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>

#include <array>
#include <filesystem>
#include <string_view>

#include "generator/driver/options.h"
#include "generator/driver/output_files.h"

namespace heddle {
namespace {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

constexpr auto options_with_values = std::to_array<std::string_view>(
    {"-D", "-U", "-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros"});

// The rest of a command names outputs, or tunes a compiler that need not be Clang.
constexpr auto meaningful_prefixes = std::to_array<std::string_view>({"-std=",
                                                                      "-ansi",
                                                                      "-O",
                                                                      "-pthread",
                                                                      "-march=",
                                                                      "-mavx",
                                                                      "-msse",
                                                                      "-mfma",
                                                                      "-mf16c",
                                                                      "-m32",
                                                                      "--sysroot=",
                                                                      "-fopenmp",
                                                                      "-fopenacc",
                                                                      "-fsigned-char",
                                                                      "-funsigned-char",
                                                                      "-fno-signed-char",
                                                                      "-fwrapv",
                                                                      "-fno-strict-",
                                                                      "-fshort-",
                                                                      "-fpack-struct",
                                                                      "-fms-extensions",
                                                                      "-fcommon",
                                                                      "-fgnu89-inline",
                                                                      "-fsingle-precision-constant",
                                                                      "-fno-exceptions",
                                                                      "-fno-rtti"});

Words words_of(const llvm::json::Object& entry, const Path& folder) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  if (const llvm::json::Array* arguments = entry.getArray("arguments")) {
    for (const llvm::json::Value& argument : *arguments) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the saver ends each with a null.
      words.push_back(saver.save(argument.getAsString().value_or("")).data());
    }
  } else if (const auto command = entry.getString("command")) {
    llvm::cl::TokenizeGNUCommandLine(*command, saver, words);
  } else {
    throw UsageError("an entry of the compilation database has no command");
  }
  llvm::cl::ExpansionContext expansion(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.setCurrentDir(folder.native()).expandResponseFiles(words)) {
    throw UsageError(llvm::toString(std::move(error)));
  }
  return {words.begin(), words.end()};
}

std::string with_absolute_path(std::string_view option, const std::string& value,
                               const Path& folder) {
  // A forced include that is not in the build's folder is sought on the search path.
  const bool is_forced = option == "-include" || option == "-imacros";
  const bool is_path = option != "-D" && option != "-U" && (!is_forced || exists(folder / value));
  return std::string(option) + (is_path ? (folder / value).string() : value);
}

Words meaningful_flags(const Words& command, const Path& folder) {
  Words flags;
  for (size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    const auto starts_word = [&](std::string_view start) { return word.starts_with(start); };
    const auto* option = std::ranges::find_if(options_with_values, starts_word);
    if (word == "-Xclang") {
      ++i;
    } else if (option == options_with_values.end()) {
      if (std::ranges::any_of(meaningful_prefixes, starts_word)) flags.push_back(word);
    } else if (word != *option) {
      flags.push_back(with_absolute_path(*option, word.substr(option->size()), folder));
    } else if (++i < command.size()) {
      flags.push_back(with_absolute_path(*option, command[i], folder));
    }
  }
  return flags;
}

llvm::json::Array entries_in(const Path& database) {
  const auto content = llvm::MemoryBuffer::getFile(database.string());
  std::string problem = content ? "it is not a list" : content.getError().message();
  if (content) {
    llvm::Expected<llvm::json::Value> parsed = llvm::json::parse((*content)->getBuffer());
    if (!parsed) {
      problem = llvm::toString(parsed.takeError());
    } else if (llvm::json::Array* entries = parsed->getAsArray()) {
      return std::move(*entries);
    }
  }
  throw UsageError(fmt::format("cannot read '{}': {}", database.string(), problem));
}

Words flags_of(const std::string& file, const llvm::json::Array& entries, const Path& database) {
  for (const llvm::json::Value& value : entries) {
    const llvm::json::Object* entry = value.getAsObject();
    if (entry == nullptr) continue;
    const Path folder =
        absolute(database).parent_path() / entry->getString("directory").value_or("").str();
    if (same_file((folder / entry->getString("file").value_or("").str()).string(), file)) {
      return meaningful_flags(words_of(*entry, folder), folder);
    }
  }
  throw UsageError(fmt::format("'{}' has no entry for '{}'", database.string(), file));
}

}  // namespace

std::string database_in(const std::string& place) {
  std::error_code absent;
  return std::filesystem::is_directory(place, absent) ? Path(place) / "compile_commands.json"
                                                      : Path(place);
}

std::map<std::string, Words> flags_from_build(const std::string& place, const Words& files) {
  const Path database = database_in(place);
  const llvm::json::Array entries = entries_in(database);
  std::map<std::string, Words> flags;
  for (const std::string& file : files) flags[file] = flags_of(file, entries, database);
  return flags;
}

}  // namespace heddle
