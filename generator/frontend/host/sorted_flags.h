// Tells a compiler's flags apart by Clang's table of options, which knows all their spellings.
#pragma once

#include <llvm/Option/ArgList.h>

#include "generator/support/process.h"

namespace heddle::frontend {

// The result points into `words`.
llvm::opt::InputArgList read_flags(const Words& words);

// The flags that bear on what a source means, each as one word, with absolute paths. The rest of a
// command names outputs, or tunes warnings and code.
struct SortedFlags {
  Words portable;    // Both gcc and Clang take these.
  Words clang_only;  // Such as --target.
  Words host_only;   // These may change the macros that the command's own compiler predefines.
};

// Paths in `words` start from `folder`. Throws UsageError.
SortedFlags sort_flags(const Words& words, const Path& folder);

}  // namespace heddle::frontend
