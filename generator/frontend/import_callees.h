// Copies the functions that a file calls, and another input defines, into that file's tree. The
// translator then inlines them like its own.
//
// Clang's importer brings along what they use, and keeps apart the static namesakes of two files.
// The pragmas and flags of the other file do not come along, so a function on which they bear
// stays where it is.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generator/frontend/reading.h"

namespace heddle::frontend {

// The functions that other files can call, by their symbols.
using Exports = std::map<std::string, const clang::FunctionDecl*>;
Exports exports_of(clang::ASTContext& context);

// A file into whose tree nothing has been imported, so that each static is copied by one way only.
struct Exporter {
  const Reading* reading = nullptr;
  const Exports* exports = nullptr;
};

struct OtherInputs {
  std::map<std::string, std::vector<size_t>> definers;  // Of each symbol.
  std::function<std::optional<Exporter>(size_t input)> open;
};

// For all that `code` may reach. Returns the globals that came along, or nothing if the tree is
// unchanged.
std::optional<std::vector<ImportedGlobal>> import_callees(llvm::ArrayRef<const clang::Stmt*> code,
                                                          Reading& reading,
                                                          const OtherInputs& others);

}  // namespace heddle::frontend
