#pragma once

#include <cstdint>
#include <memory>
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
  // Set where this view reaches the rows that a table of pointers leads to, wherever they lie: it
  // names the view in whose cells RowStart counts for that table. Such a view may touch any byte.
  std::string rows_of;
};

// Constant data, which a launcher and its kernels read through a read-only pointer.
struct ConstantTable {
  Var array;
  std::vector<Expr> values;
};

struct Function {
  std::string name;
  std::vector<Parameter> parameters;
  Block body;
  SourceLocation location;
  std::string summary;      // Of a kernel: the comment above it.
  int threads = 0;          // Of a kernel: the most in a block.
  int resident_blocks = 0;  // As in Kernel.
  std::shared_ptr<const Plan> plan;
  std::vector<Remark> remarks;
  // Of a kernel that is an instance of a template: the template's name, the named constants in
  // which its instances differ, and `threads` and `resident_blocks` in terms of those.
  std::string template_name;
  std::vector<Expr> template_parameters, launch_bounds;
  std::vector<ConstantTable> tables;  // Of a launcher. Its kernels see them too.
  std::vector<Expr> expected;         // Of a launcher: conditions on the arguments that matter.
  // Of a launcher: functions of numbers that it has inlined in several places, and at the very end
  // those that its kernels call as NAME_calls::CALLEE. Each stores its result through its last
  // parameter, and then returns.
  std::vector<Function> callees;
};

enum class CaveatKind : uint8_t { WaitsForStream, UnorderedAtomics };

// What a caller should know, for the launcher's header.
struct Caveat {
  CaveatKind kind{};
  std::string text;
  bool operator==(const Caveat&) const = default;
};

// One of the user's functions on its way to a launcher and its kernels.
struct Program {
  Function host;
  std::vector<Function> kernels;
  std::vector<Caveat> caveats;
  // Float sums that the C kept apart were made one, so even a loop in order may be regrouped.
  bool has_pooled_sums = false;
};

}  // namespace heddle::ir
