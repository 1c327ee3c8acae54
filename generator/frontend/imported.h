// What the translator must know of the declarations that come from the other inputs.
#pragma once

#include <optional>
#include <string>

namespace clang {
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace heddle::frontend {

// Nothing for a declaration of the file's own. Otherwise the function that gives the global's
// address, which is empty if there can be none.
std::optional<std::string> accessor_of(const clang::VarDecl& declaration);

// Why a function has no body in this file.
std::string why_no_body(const clang::FunctionDecl& function);

}  // namespace heddle::frontend
