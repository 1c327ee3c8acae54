// Looks up the names in a directive, and works out which variables its construct has copies of.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringSet.h>

#include "generator/frontend/directives.h"

namespace heddle::frontend {

// Fills in all that follows `outer`, or else gives the directive an obstacle. `nested` are the
// directives inside it.
void look_up_names(Construct& construct, const llvm::StringSet<>& thread_privates,
                   llvm::ArrayRef<const Directive*> nested, clang::ASTContext& context);

}  // namespace heddle::frontend
