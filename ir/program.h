#pragma once

#include <string>
#include <vector>

#include "ir/stmt.h"

namespace heddle::ir {

struct Parameter {
  Var var;
  // The scalar or element type as the launcher's signature must spell it, where that is not the
  // usual name of the IR's type: "size_t", "char", "long long".
  std::string spelling;
  bool is_restrict = false;
  // Set where this is one view of an array of structs, as scalars of one type from its first byte.
  // Views with one name stand together, and are one `void*` of that name in the signature. Their
  // types differ, so they never touch the same bytes.
  std::string view_of;
};

struct Function {
  std::string name;
  std::vector<Parameter> parameters;
  Block body;
  SourceLocation location;
  std::string summary;      // Of a kernel: the comment above it.
  int threads = 0;          // Of a kernel: the most in a block.
  int resident_blocks = 0;  // As in Kernel.
};

// One of the user's functions on its way to a launcher and its kernels.
struct Program {
  Function host;
  std::vector<Function> kernels;
  std::vector<std::string> caveats;  // What a caller should know, for the launcher's header.
  // Float sums that the C kept apart were made one, so even a loop in order may be regrouped.
  bool has_pooled_sums = false;
};

}  // namespace heddle::ir
