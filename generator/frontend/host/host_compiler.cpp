#include "generator/frontend/host/host_compiler.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <utility>

namespace heddle::frontend {
namespace {

std::string preprocessed(const Words& command, const TemporaryFolder& scratch) {
  const Path output = scratch.path() / "output";
  run_tool(command + Words{"-E", "-w", "-o", output}, "preprocess with " + command.front(),
           scratch.path());
  return read_file(output);
}

// Reads the output of `-E -dD`, whose line markers say which file each definition is in.
class DefinitionReader {
 public:
  std::map<std::string, std::string> read(llvm::StringRef text) && {
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      if (line.starts_with("# ")) follow_marker(line);
      if (!is_predefining_ && !open_libraries_.back()) continue;
      if (line.consume_front("#undef ")) definitions_.erase(line.rtrim().str());
      if (line.consume_front("#define ")) {
        const size_t end = line.find_first_of(" (");
        definitions_[line.substr(0, end).str()] = line.substr(end);
      }
    }
    return std::move(definitions_);
  }

 private:
  // `# 1 "file" 1 3`, where 1 enters the file, 2 returns to it, and 3 marks a system header.
  void follow_marker(llvm::StringRef line) {
    const auto [file, marks] = line.split('"').second.rsplit('"');
    is_predefining_ = file.starts_with("<");
    if (marks.contains('1')) {
      open_libraries_.push_back(
          open_libraries_.back() ||
          (!is_predefining_ && marks.contains('3') && is_library_header(file.str())));
    } else if (marks.contains('2') && open_libraries_.size() > 1) {
      open_libraries_.pop_back();
    }
  }

  std::map<std::string, std::string> definitions_;
  std::vector<bool> open_libraries_{false};  // For each open file, whether it is a library's.
  bool is_predefining_ = false;
};

}  // namespace

bool is_library_header(const Path& header) {
  for (Path folder = header.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    for (const char* sign : {"stdlib.h", "stddef.h"}) {
      if (llvm::sys::fs::exists((folder / sign).string())) return true;
    }
  }
  return false;
}

HostCompiler::HostCompiler(Words command, std::string source)
    : command_(std::move(command)), source_(std::move(source)) {}

std::optional<std::string> HostCompiler::definition_of(const std::string& macro) {
  if (!definitions_) {
    definitions_ = DefinitionReader().read(preprocessed(command_ + Words{"-dD", source_}, {}));
  }
  const auto found = definitions_->find(macro);
  return found == definitions_->end() ? std::nullopt : std::optional(found->second);
}

std::string HostCompiler::value_of(const std::string& condition, const Path& folder) {
  std::string& value = values_[{condition, folder}];
  if (!value.empty()) return value;
  // A test for an attribute gives a date. The others give 1, and may stand only in an `#if`.
  const bool is_dated = llvm::StringRef(condition).split('(').first.ends_with("_attribute");
  const TemporaryFolder scratch;
  const Path question = scratch.path() / "question";
  write_file(question, fmt::format("#if {0}\n{1}\n#else\n0\n#endif\n", condition,
                                   is_dated ? condition : "1"));
  const std::string text =
      "\n" + preprocessed(command_ + Words{"-P", "-iquote", folder, question}, scratch);
  return value = llvm::StringRef(text).rtrim().rsplit('\n').second.trim();
}

}  // namespace heddle::frontend
