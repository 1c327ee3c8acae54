// Who calls whom in one file, and with which constants.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "generator/frontend/reading.h"

namespace heddle::frontend {

// "advance", "lakes::Basin::advance".
std::vector<std::string> aliases_of(const clang::FunctionDecl& function);

// It may miss a use in an initializer or an implicit call, so only speed may depend on it.
class CallGraph {
 public:
  CallGraph(const std::vector<const clang::FunctionDecl*>& functions, const Reading& reading);

  const std::vector<FunctionUse>& uses() const { return uses_; }

  // The places in uses() of the calls that the statements make themselves.
  std::vector<size_t> calls_in(llvm::ArrayRef<const clang::Stmt*> run) const;

  size_t count_calls(const clang::FunctionDecl& function) const;

  // The same in every input. Overloads and instantiations share it.
  std::string key_of(const clang::FunctionDecl& function) const;

  // Whether the inputs hold all its callers.
  bool is_private(const clang::FunctionDecl& function) const;

  // Of a constant, or of a variable or a parameter that is only ever given one.
  std::optional<int64_t> value_of(const clang::Expr& expr, int depth = 0) const;
  std::optional<int64_t> value_of(const clang::VarDecl& variable, int depth = 0) const;

 private:
  void add(const clang::Stmt& stmt, const clang::FunctionDecl& owner);

  const Reading& reading_;
  std::vector<FunctionUse> uses_;
  llvm::DenseMap<const clang::Stmt*, size_t> places_;
  llvm::DenseMap<const clang::Decl*, std::vector<const clang::CallExpr*>> calls_;
  llvm::DenseSet<const clang::Expr*> plain_;    // Names that are only called, or only read.
  llvm::DenseSet<const clang::Decl*> exposed_;  // What has a name that is not plain.
};

}  // namespace heddle::frontend
